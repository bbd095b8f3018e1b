# The position and the tangent of a contour behind a disc, after Singh and Fulvio (2005).
# 12 pairs of inducers × 3 places × 3 showings: 108 trials, about 20 minutes.
name: inducers
conditions:
  - shapes: inducers
    angle_deg: [15, 30, 45, 60]   # By which each inducer rises into the gap.
    curvature: [0, 0.1, 0.2]      # In 1/deg. 0 is straight.
    separation_deg: 6
    style: line
    occluder: opaque
    probe_at: [0.25, 0.5, 0.75]   # Along the chord.
    repeats: 3
response:
  method: tangent                 # The arrows move the line, and D and F turn it.
procedure: {order: interleaved, break_every: 36}
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}
