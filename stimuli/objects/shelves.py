"""Where a study's objects come from: the built-in categories, or a folder of meshes."""

from pathlib import Path

from amodal.stimuli.objects.meshes import ENDINGS

EVERYDAY = "everyday"
BUILT_IN = (
    *("airplane", "bicycle", "boat", "car", "chair"),
    *("guitar", "lamp", "sofa", "table", "teapot"),
)


def mesh_files(folder: Path) -> dict[str, list[Path]]:
    """By category: each folder in it is one, at any depth, and so are the files directly in it."""
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*"), key=lambda path: path.parts):
        first, *rest = parts = path.relative_to(folder).parts
        hidden = any(part.startswith((".", "__MACOSX")) for part in parts)
        if path.suffix.lower() in ENDINGS and not hidden and path.is_file():
            found.setdefault((first if rest else folder.name).casefold(), []).append(path)
    return found
