"""Models that learn from whole shapes."""
