"""Remaking the learned weights. Nothing here runs in normal use; see CONTRIBUTING.md."""
