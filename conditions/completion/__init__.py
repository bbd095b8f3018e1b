"""The shape-completion task: its config, its stimuli and each participant's order."""
