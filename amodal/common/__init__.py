"""Plumbing that every package shares: errors, the console, files and tables."""
