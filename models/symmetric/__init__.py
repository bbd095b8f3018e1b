"""Completion by reflection."""
