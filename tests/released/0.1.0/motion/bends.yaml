task: motion
name: bends
conditions:
  - {standard_ms: 50, trials: 60}
procedure: {practice_trials: 2}
