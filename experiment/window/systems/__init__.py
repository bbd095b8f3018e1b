"""What pyglet and PsychoPy leave different between systems, one file for each.

Each has `adapt(win)`. After it, the window's key events carry a `Key` in place of pyglet's symbol.
"""
