# Does an occluder change where a contour is completed? 160 trials, about 15 minutes.
# config.yaml explains every key.
name: occluder
conditions:
  # A list crosses its levels on the same shapes and gaps: 40 shapes × 2 levels.
  - {shapes: natural, gap_percent: 10, trials: 40, style: line, occluder: [none, opaque]}
  - {shapes: natural, gap_percent: 25, trials: 40, style: line, occluder: [none, opaque]}
procedure:
  order: latin    # Four blocks in four orders, so plan for a multiple of four participants.
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}
