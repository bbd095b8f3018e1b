# Objects under a cloth, after Yildirim and others (2023): 120 trials, about 5 minutes.
# After any edit, run `amodal check --config` on this file, which also makes the pictures.
# Apart from the task, the name and the conditions, a key left out takes the value shown here.

task: matching
name: cloth
seed: 1           # Fixes the objects, their poses and the cloth's fall.

conditions:       # The distractor is of the target's category, or of another.
  - {distractor: same, trials: 60}
  - {distractor: different, trials: 60}
# A row may add `categories: [chair, table]`, or `objects: FOLDER` for your own meshes.

groups:           # Participants are spread evenly over the combinations.
  occluded: [no, yes]
  duration_s: [1, 2, unlimited]

display:          # config.yaml explains these keys, and those under `text`.
  resolution_px: [2560, 1440]
  width_cm: 59.7
  distance_cm: 60
  background: "#181818"

stimulus:
  size_deg: 9       # The side of each of the three pictures.
  pixels: 400       # Its resolution as stored.
  rotation_deg: 35  # An object is turned at random by up to this much about each axis.
  up: y             # The upright axis of your own meshes: y or z.

procedure:
  practice_trials: 4
  break_every: 60
  blank_s: 0.5

text:
  prompt: Left or right?    # Shown once the pictures have gone.
