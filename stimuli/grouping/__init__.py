"""Outlines and their parts from photographs, by perceptual grouping."""
