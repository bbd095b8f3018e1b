"""Curves that follow from the ends of the gap alone."""
