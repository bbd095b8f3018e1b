"""The analysis of the shape-completion task, and its simulated observers."""
