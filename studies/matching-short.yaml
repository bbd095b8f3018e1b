# Half a minute of objects under a cloth, for trying things out. matching.yaml explains every key.
task: matching
name: cloth-short
conditions:
  - {distractor: same, trials: 4}
  - {distractor: different, trials: 4}
groups: {occluded: [no, yes], duration_s: 2}
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}
procedure: {practice_trials: 1}
