"""Saving a figure as PNG and PDF, without the work that matplotlib would do over and over.

This reaches into two private parts of matplotlib, `Axis._update_ticks` and `get_glyphs_subset`.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import Any

import matplotlib as mpl
import numpy as np
from fontTools.ttLib import TTFont
from matplotlib.axis import Axis
from matplotlib.backends import _backend_pdf_ps, backend_pdf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import RendererPdf
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font
from PIL import Image

from amodal.analysis.report.renderers import PixelRenderer, VectorRenderer
from amodal.analysis.report.titles import wrap_titles

_FONTS: Any = _backend_pdf_ps
_PDF: Any = backend_pdf
_cut_font = _FONTS.get_glyphs_subset
_USUAL = [*range(32, 127), *map(ord, "−–°×λ←→…ﬀﬁﬂﬃ")]  # characters that every PDF's font gets
_PNG_EFFORT = 1  # of zlib's 9


class _Canvas(FigureCanvasAgg):
    def get_renderer(self) -> PixelRenderer:
        size = (*self.get_width_height(), self.figure.dpi)
        if vars(self).get("size") != size:
            self.size, self.pixels = size, PixelRenderer(*size)
        return self.pixels


@contextmanager
def laid_out(figure: Figure) -> Iterator[None]:
    """Lay the figure out once and for all. Within this, only saving may be done to it."""
    _Canvas(figure)
    with ExitStack() as stack:
        stack.callback(figure.set_dpi, figure.dpi)
        figure.set_dpi(mpl.rcParams["savefig.dpi"])
        for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
            vars(axis)["_update_ticks"] = _remembered_ticks(axis)
            stack.callback(vars(axis).pop, "_update_ticks")
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            if wrap_titles(figure):
                engine.execute(figure)
        figure.set_layout_engine(None)  # with any engine, even "none", each format is drawn twice
        yield


def _remembered_ticks(axis: Axis) -> Callable[[], Any]:
    """Matplotlib chooses and formats an axis's ticks anew whenever it measures any part of it."""
    update = getattr(axis, "_update_ticks")  # noqa: B009 - it is private
    for_state = lru_cache(maxsize=1)(lambda *state: update())
    panel, figure = axis.axes, axis.axes.figure
    return lambda: for_state(
        *axis.get_view_interval(), *np.divide(panel.bbox.size, figure.dpi).round(6)
    )


def png(figure: Figure) -> bytes:
    canvas: Any = figure.canvas
    file = io.BytesIO()
    canvas.draw()
    image = Image.frombuffer(
        "RGBA", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBA", 0, 1
    )
    image.convert("RGB").save(file, "png", dpi=(figure.dpi,) * 2, compress_level=_PNG_EFFORT)
    return file.getvalue()


def pdf(figure: Figure) -> bytes:
    file = io.BytesIO()
    _FONTS.get_glyphs_subset, _PDF.RendererPdf = _shared_subset, VectorRenderer
    try:
        figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    finally:
        _FONTS.get_glyphs_subset, _PDF.RendererPdf = _cut_font, RendererPdf
    return file.getvalue()


@contextmanager
def _shared_subset(path: Any, glyphs: Iterable[int]) -> Iterator[Any]:
    """Cutting a font down takes longer than drawing a figure, so one cut serves nearly all."""
    content, places = _subset(path, _usual_glyphs(path).union(glyphs))
    with TTFont(io.BytesIO(content), recalcBBoxes=False, recalcTimestamp=False) as font:
        yield _FONTS.SubsetResults(font, places)


@cache
def _usual_glyphs(path: Any) -> frozenset[int]:
    return frozenset(map(get_font(path).get_char_index, _USUAL))


@lru_cache(maxsize=16)
def _subset(path: Any, glyphs: frozenset[int]) -> tuple[bytes, dict[int, int]]:
    with _cut_font(path, glyphs) as subset:
        return _FONTS.font_as_file(subset.font).getvalue(), subset.glyph_index_map
