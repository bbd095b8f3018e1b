"""Choosing a file's reader, and turning whatever goes wrong into a reason."""

from pathlib import Path

from PIL import UnidentifiedImageError

from amodal.common import workbooks
from amodal.stimuli.importing import annotations, arrays, images, svg, text, tps
from amodal.stimuli.importing.found import Found, NoOutline, Options

READERS = {
    **dict.fromkeys(images.ENDINGS, images.read),
    **dict.fromkeys(svg.ENDINGS, svg.read),
    **dict.fromkeys(text.ENDINGS, text.read),
    **dict.fromkeys(workbooks.ENDINGS, text.read_workbook),
    **dict.fromkeys(arrays.ENDINGS, arrays.read),
    **dict.fromkeys(tps.ENDINGS, tps.read),
    ".json": annotations.read_json,
    ".xml": annotations.read_xml,
}


def read_file(options: Options, path: Path) -> list[Found] | NoOutline:
    try:
        if not path.stat().st_size:
            raise ValueError("the file is empty")
        return READERS[path.suffix.lower()](path, options)
    except NoOutline as error:
        return error
    except Exception as error:  # each decoder has its own kinds
        return [Found(None, reason_for(error, path))]


def reason_for(error: Exception, path: Path) -> str:
    if isinstance(error, UnidentifiedImageError):
        return "it is damaged, or not an image"
    if isinstance(error, PermissionError | FileNotFoundError):
        return f"it cannot be opened: {error.strerror}"
    if isinstance(error, ValueError):
        return str(error).removeprefix(str(path)).lstrip(",: ")
    return f"it is damaged ({str(error) or type(error).__name__})"
