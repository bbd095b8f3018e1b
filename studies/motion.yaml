# Motion extrapolation, after Fulvio, Maloney and Schrater (2015): 1,000 trials, about 36 minutes.
# After any edit, run `amodal check --config` on this file. Paths are relative to this file.
# Apart from the task, the name and the conditions, a key left out takes the value shown here.

task: motion
name: motion-extrapolation    # Studies of different names can share a data folder and a report.
seed: 1           # With the participant's ID, fixes the order, rotations and starts.
conditions: ../conditions/motion.yaml     # A YAML or CSV file, or the list itself.

display:          # config.yaml explains these keys, and those under `text`.
  resolution_px: [2560, 1440]
  width_cm: 59.7
  distance_cm: 60

stimulus:
  speed_deg_s: 5
  rotation_deg: 5           # Each trial is turned at random by up to this much either way.
  target_radius_deg: 0.437
  target_colour: black      # Also the tick's.
  fixation_colour: black
  cue_colour: white         # The fixation dot's, when it stands in for the tone.

extrapolation:
  duration_s: 0.75          # Until the target's centre reaches the occluder.
  occluder_radius_deg: 6.55
  occluder_colour: "#808080"
  tick_length_deg: 0.364
  frames_hz: 160            # The rate at which frames_shown and frames_hidden count.
  start_within_deg: 20      # Each tick starts at a random angle, up to this far from level,
  limit_deg: 60             # and never goes beyond this one.
  steps_deg: [8, 4, 2]      # Each reversal takes the next step size.

procedure:
  practice_trials: 5
  break_every: 100          # Trials.
  fixation_s: 0.5           # Before the target appears.
  cue_delay_s: 0.1          # From when it is gone until the cue.
  cue: tone                 # Or visual.
  max_repeats_percent: 20   # The most that repeats after dropped frames may add to a session.

input:            # Keys, named by their places on a US keyboard.
  up: up
  down: down
  confirm: [enter, space]   # Turns the pages.

text:
  instructions: |
    A disk will move behind a half-circle. Would it come out above or below the tick mark?

    Keep your eyes on the small dot. After the tone, or when that dot changes colour, press Up for above or Down for below.

    Press Enter to begin.
