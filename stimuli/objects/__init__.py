"""Solid objects for the matching task: making or reading them, draping them and picturing them."""
