task: motion
name: arcs
conditions:
  - {curvature_per_deg: 0, trials: 24}
  - {curvature_per_deg: 0.055, trials: 24}
  - {curvature_per_deg: 0.115, trials: 24}
procedure: {practice_trials: 2}
