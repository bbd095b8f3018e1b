# Dot localisation, after Guttman and Kellman (2004): was the flash inside or outside?
# 24 shapes × 2 occluders × 30 trials: 1,440 trials, about 40 minutes.
name: localisation
conditions:
  - shapes: natural
    gap_percent: 15
    trials: 24                    # Shapes. Each stimulus gets two staircases.
    style: filled
    occluder: [opaque, illusory]  # Amodal against modal completion.
    duration_s: 0.4
    mask: true
response:
  method: choice
  staircase_trials: 30            # Of one stimulus, in its two staircases together.
  flash_s: 0.1                    # The dot is there for the end of the viewing.
  feedback: true                  # In practice only.
stimulus: {fixation_arcmin: 6}
procedure: {practice_trials: 10, order: interleaved, break_every: 120}
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}
