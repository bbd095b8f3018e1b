# The study of the thesis "Factors in Perceptual Shape Completion": 600 trials, about an hour.
# After any edit, run `amodal check`. Paths are relative to this file. Apart from the name and
# the conditions, a key left out takes the value shown here.

name: thesis      # In one data folder, all sessions of one name must have the same stimuli.
seed: 1           # Fixes the shapes and gaps, so every participant sees the same ones.
conditions: conditions/thesis.yaml    # A YAML, CSV or .xlsx file, or the list itself.

display:
  resolution_px: [2560, 1440]   # A real session refuses any other screen.
  width_cm: 59.7                # Of the picture, without the frame. `amodal calibrate` checks it.
  distance_cm: 60               # From the eyes to the screen.
  screen: 0                     # Which screen to use, counted from 0.
  gamma: 2.2                    # Use 1 if the display is already linearised.
  background: "#dcdcdc"         # Colours are names, or hex codes in quotes.

stimulus:
  dots: 120             # On the whole contour, hidden ones included.
  radius_deg: 4         # From the shape's centroid to its farthest dot.
  dot_arcmin: 1.2       # Diameter.
  dot_colour: black
  probe_arcmin: 6       # Larger than the dots, so that its colour can be seen.
  probe_colour: "#dc0000"
  centre: visible       # What sits at the screen's centre: visible, probe_line or shape.
                        # With shape, the centre gives the hidden part away.
  size_of: shape        # What radius_deg measures: the whole shape, or the visible dots.
  jitter_deg: 0         # Shift each stimulus at random by up to this much in x and y.
  # For the other designs in docs/designs.md:
  line_arcmin: 2        # The width of a line, a tangent and a pen's stroke.
  gabor_arcmin: 10      # The wavelength. Gabors have most contrast on a background of "#bababa".
  fragment_arcmin: 20   # The length of each edge of a corner, in `style: fragments`.
  occluder_colour: "#969696"
  patch_deg: 0.5        # The radius of the dark discs behind an illusory figure.
  tangent_arcmin: 40    # The length of the line in `method: tangent`.
  mask_s: 0.2
  fixation_arcmin: 0    # A dot at the screen's centre between trials. 0 is none.

procedure:
  practice_trials: 5
  order: blocked        # blocked: one block a condition. interleaved: all mixed. Or latin, or listed.
  break_every: 100      # Trials. There is also a break after each block.
  blank_s: 0.3          # Empty screen before each trial.
  training_shapes: 90   # Of each set, never shown, stored for training the models.
  reuse_shapes: false   # true lets a small set show a shape again, with another gap.
  between: []           # Factors of which each participant sees one level.

response:
  method: adjust        # Or tangent, choice or draw. The instructions below then follow, unless edited.
  step_arcmin: 1        # One tap of an arrow key.
  speed_deg_s: 4        # The top speed of a held key,
  ramp_s: 1.5           # and the time it takes to get there.
  mouse: false          # true: the mouse moves the probe too, and a click confirms.
  confidence: 0         # The number of ratings after each answer. 0 is none.
  feedback: false       # true shows the true contour after each practice trial.
  turn_step_deg: 1      # tangent: one tap of a turning key.
  flash_after_s: 0.5    # choice: when the dot comes,
  flash_s: 0.1          # how long it stays,
  staircase_trials: 40  # the trials of each stimulus,
  least_step_arcmin: 6  # and the staircases' last step.

# Keys are named by their places on a US keyboard, whatever the layout. Give one, or a list.
input:
  up: up                # For a response box, name what its buttons send, like 1.
  down: down
  left: left
  right: right
  confirm: [enter, space]
  turn_left: d          # For the other methods.
  turn_right: f
  inside: i
  outside: o
  undo: u
  agree: y              # For a consent page.
  decline: n
  stop: y               # After Escape.
  go_on: n
  # mouse_deg_per_cm: 1 # The same mouse gain on every computer. `amodal calibrate` measures it.

# Everything that the participant reads, in any language. Save this file as UTF-8.
text:
  instructions: |       # One page, or a list of pages.
    You will see part of a shape's outline, drawn in dots, and one coloured dot.

    The coloured dot slides along a straight line across the gap. That line is not shown. Move the dot to where you think the missing part of the outline crosses it.

    Tap an arrow key for a small step, or hold it to move faster. Press Enter to confirm. There is no time limit.

    Press Enter to begin.
  start: "That was the practice.\n\nPress Enter to begin the experiment."
  rest: "{done} of {total} trials done.\n\nRest as long as you like, then press Enter."
  ending: "That was the last trial. Thank you!\n\nPress Enter to close."
  paused: "Paused.\n\nClick this window to go on."
  quit: "Stop the session? Every answer so far is saved.\n\nY: stop      N: go on"
  # Only for ratings, feedback, drawing, consent and questions:
  confidence: "How sure are you?\n\nPress a number from 1 (a guess) to {highest} (certain)."
  feedback: This is where the outline ran. Press Enter.
  unfinished: Draw all the way from one end of the gap to the other.
  more: Press Enter to read on.
  agree: "Y: I agree to take part      N: I do not"
  skip: Type your answer and press Enter. If you would rather not say, just press Enter.
  not_an_answer: "Please answer with: {answers}"
