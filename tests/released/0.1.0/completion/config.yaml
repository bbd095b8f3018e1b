name: shapes
seed: 7
conditions:
  - {shapes: natural, gap_percent: 25, trials: 6}
  - {shapes: natural, gap_percent: 50, trials: 6}
  - {shapes: synthetic, gap_percent: 25, trials: 6}
  - {shapes: synthetic, gap_percent: 50, trials: 6}
stimulus: {dots: 60, centre: shape, jitter_deg: 0.2}
procedure: {practice_trials: 2, training_shapes: 12}
