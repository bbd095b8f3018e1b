"""Mixed models with participants and stimuli both random, for hypotheses given as weights."""
