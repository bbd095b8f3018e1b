"""The analysis of the matching study, and its simulated participants."""
