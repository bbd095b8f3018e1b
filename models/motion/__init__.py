"""The observers of the motion task."""
