"""Matplotlib's settings for any figure that holds users' names."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import get_font_names

# For what DejaVu Sans lacks, chiefly Chinese, Japanese and Korean: on Windows, macOS and Linux.
_FALLBACKS = ("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP")


@contextmanager
def figure_settings(more: Mapping[Any, Any]) -> Iterator[None]:
    """The same look whatever the user's matplotlibrc. Text is never read as mathtext."""
    installed = set(get_font_names())
    ours: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)],
        "text.parse_math": False,
        "pdf.fonttype": 42,  # editable text, as journals ask
    }
    with mpl.rc_context({**mpl.rcParamsDefault, **ours, **more}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
