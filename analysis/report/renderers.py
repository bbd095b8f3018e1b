"""Matplotlib's renderers, without the work that they repeat for every word and every dot.

A report's figures have mostly the same labels, so each is measured once.
"""

from functools import lru_cache
from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import PdfFile, RendererPdf
from matplotlib.font_manager import FontProperties

_TEXTS = 2048  # that are remembered
_MANY_MARKERS = 8  # from here on, they are written to a PDF all at once

Size = tuple[float, float, float]  # width, height and descent


class PixelRenderer(RendererAgg):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Size:
        return _pixel_size(s, prop.copy(), ismath, self.dpi)


class VectorRenderer(RendererPdf):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Size:
        return _point_size(s, prop.copy(), ismath)

    def draw_markers(
        self, gc: Any, marker_path: Any, marker_trans: Any, path: Any, trans: Any, face: Any = None
    ) -> None:
        if len(path) < _MANY_MARKERS:
            return super().draw_markers(gc, marker_path, marker_trans, path, trans, face)
        self.check_gc(gc, face)
        file: PdfFile = self.file
        style = gc.fill(face), gc.stroke(), gc.get_linewidth(), gc.get_joinstyle()
        marker = file.markerObject(marker_path, marker_trans, *style, gc.get_capstyle())
        places = trans.transform(path.vertices)
        places = places[((places >= 0) & (places <= (72 * file.width, 72 * file.height))).all(1)]
        each = b"q 1 0 0 1 %.3f %.3f cm " + marker.pdfRepr() + b" Do Q\n"
        file.write(each * len(places) % tuple(places.ravel().tolist()))


@lru_cache(maxsize=_TEXTS)
def _pixel_size(text: str, font: FontProperties, ismath: Any, dpi: float) -> Size:
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(text, font, ismath)


@lru_cache(maxsize=_TEXTS)
def _point_size(text: str, font: FontProperties, ismath: Any) -> Size:
    return RendererPdf(None, 72, 1, 1).get_text_width_height_descent(text, font, ismath)
