"""Contour fragments: corners, their statistics in images, and stimuli made of them."""
