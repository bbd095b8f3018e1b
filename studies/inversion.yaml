# Does knowing the animal help? Upright against upside down. 200 trials, about 20 minutes.
# Compare with a model that knows which way is up:
#   amodal analyze data --out report --models elastica,learned --set learned.upright=1
name: inversion
conditions:
  - {shapes: natural, gap_percent: 25, trials: 50, style: filled, occluder: opaque,
     rotation_deg: [0, 180]}
  # Controls have no upright, so any effect on them is one of the screen or the keys.
  - {shapes: synthetic, gap_percent: 25, trials: 50, style: filled, occluder: opaque,
     rotation_deg: [0, 180]}
procedure:
  order: interleaved
  # between: [rotation_deg]   # Then nobody sees a shape twice.
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}
