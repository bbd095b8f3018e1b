"""The motion task's config."""
