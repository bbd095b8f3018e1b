# Draw the whole missing contour, with a mouse or a pen. 80 drawings, about 15 minutes.
name: drawing
conditions:
  - {shapes: natural, gap_percent: 25, trials: 20, style: line, repeats: 2}
  - {shapes: synthetic, gap_percent: 25, trials: 20, style: line, repeats: 2}
response:
  method: draw
  confidence: 4     # A rating from 1 to 4 after each drawing.
procedure: {practice_trials: 3, order: interleaved, break_every: 20}

# consent: consent.txt    # Your own consent form, shown first.
questions:                # The answers are stored apart, and are shared only where it says so.
  - {name: age, ask: "How old are you?", min: 18, max: 110}
  - {name: handedness, ask: "Which hand do you write with?", choices: [left, right], share: true}
display: {resolution_px: [2560, 1440], width_cm: 59.7, distance_cm: 60}
