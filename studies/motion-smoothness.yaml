# Which of two paths turns more smoothly: 300 trials, about 19 minutes.
# motion.yaml explains the keys under `stimulus` and `procedure`, which apply here too.
task: motion
name: motion-smoothness
conditions: ../conditions/motion-smoothness.yaml
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}

smoothness:
  duration_s: 1                 # Of each path.
  pause_s: 0.5                  # Between the two.
  turn_deg: 60                  # From the first straight line to the last.
  jitter_deg: 0.5               # Each path is shifted at random by up to this much in x and y.
  steps_log10: [0.3, 0.2, 0.1]  # Of the test's extra smoothness. Each reversal takes the next.

input:                          # Keys, named by their places on a US keyboard.
  first: [1, left]
  second: [2, right]
