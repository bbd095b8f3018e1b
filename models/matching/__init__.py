"""The observers of the matching task."""
