"""The analyses of local and global cues, for a notebook."""

from amodal.analysis.completion.cues import contribution, disagreement

__all__ = ["contribution", "disagreement"]
