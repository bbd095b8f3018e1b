"""Planning a completion study: how many people and trials, and which stimuli."""
