"""Text in any script, set by Qt: it joins letters, runs right to left and finds fonts."""

from functools import cache
from pathlib import Path
from typing import Any

import matplotlib

from amodal.experiment.window.toolkit import QtCore, QtGui, pyglet
from amodal.stimuli.scene import Colour


def text_colour(background: Colour) -> Colour:
    return (0, 0, 0) if QtGui.qGray(*background) >= 110 else (255, 255, 255)


def text_image(text: str, box_px: tuple[int, int], letter_px: int, background: Colour) -> Any:
    """A pyglet image of centred, wrapped lines, with smaller letters if the box needs them."""
    width, height = box_px
    document = _document(text, width, letter_px)
    while document.size().height() > height and letter_px > 4:
        letter_px -= 1
        document = _document(text, width, letter_px)
    image = QtGui.QImage(document.size().toSize(), QtGui.QImage.Format.Format_RGBX8888)
    image.fill(QtGui.QColor(*background))
    context = QtGui.QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QtGui.QPalette.ColorRole.Text, QtGui.QColor(*text_colour(background)))
    with QtGui.QPainter(image) as painter:
        document.documentLayout().draw(painter, context)
    upright: Any = image.mirrored()
    pixels = upright.constBits().asstring(upright.sizeInBytes())
    return pyglet.image.ImageData(image.width(), image.height(), "RGBA", pixels)


def unshowable(text: str) -> str:
    """The characters that no font on this computer has."""
    return "".join(each for each in sorted(set(text)) if each.isprintable() and not _shown(each))


def _shown(character: str) -> bool:
    layout = QtGui.QTextLayout(character, QtGui.QFont(_family()))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return all(all(run.glyphIndexes()) for run in layout.glyphRuns())


def _document(text: str, width_px: int, letter_px: int) -> Any:
    font = QtGui.QFont(_family())
    font.setPixelSize(letter_px)
    font.setStyleStrategy(QtGui.QFont.StyleStrategy.NoSubpixelAntialias)
    document = QtGui.QTextDocument()
    document.setDefaultFont(font)
    option = QtGui.QTextOption(QtCore.Qt.AlignmentFlag.AlignHCenter)
    option.setTextDirection(QtCore.Qt.LayoutDirection.LayoutDirectionAuto)  # by paragraph
    document.setDefaultTextOption(option)
    document.setPlainText(text.strip())
    document.setTextWidth(width_px)
    return document


@cache
def _family() -> str:
    """Matplotlib's DejaVu Sans, so that pages look the same on every computer."""
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    QtGui.QFontDatabase.addApplicationFont(str(path))
    return "DejaVu Sans"
