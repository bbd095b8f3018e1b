"""The config and the design of the matching task."""
