"""Corners as a picture."""

import numpy as np
from PIL import Image, ImageDraw

_FINE = 4  # times the size, before averaging down


def picture(corners: np.ndarray, size: tuple[int, int], width_px: float) -> Image.Image:
    """Black on white. A corner at 0 lies in the middle of the top left pixel, and y is up."""
    image = Image.new("L", (size[0] * _FINE, size[1] * _FINE), 255)
    pen, width = ImageDraw.Draw(image), max(round(width_px * _FINE), 1)
    for corner in (corners.conj() + 0.5 + 0.5j) * _FINE:
        points = [(round(z.real - 0.5), round(z.imag - 0.5)) for z in corner]
        pen.line(points, 0, width)
        for point in points:
            pen.circle(point, (width - 1) / 2, 0)
    return image.reduce(_FINE)
