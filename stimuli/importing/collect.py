"""From files and folders to one named, credited and evenly spaced set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.stimuli.importing.credits import CREDITS, given_notes
from amodal.stimuli.importing.found import Found, NoOutline, Options
from amodal.stimuli.importing.reading import READERS, read_file
from amodal.stimuli.importing.workers import run_limited
from amodal.stimuli.sets import Outline
from amodal.stimuli.similarity import duplicate_groups
from amodal.stimuli.spacing import check_dots, even_dots
from amodal.stimuli.statistics import crowded_dots

_CROWDED = 0.2  # of a shape's dots; more earns a remark
_HIDDEN = (".", "~$")  # the second is Excel's mark beside an open workbook
_EMPTY = ("", "NA", "NaN")  # the last two as R and MATLAB write an empty cell


@dataclass(frozen=True)
class Imported:
    outlines: list[Outline]
    refused: list[str]
    remarks: list[str]
    ignored: list[Path]

    @property
    def listing(self) -> dict[str, list[str]]:
        """What the experimenter should know, by heading."""
        endings = sorted({path.suffix.lower() or path.name for path in self.ignored})
        return {
            "Refused": self.refused,
            "Imported, but look at these": self.remarks,
            "Near-duplicates": [
                f"{outline.name} repeats or mirrors {outline.notes['duplicate_of']}"
                for outline in self.outlines
                if outline.notes["duplicate_of"]
            ],
            "Kinds of file passed over, since they hold no outline": endings,
        }


def import_shapes(
    sources: Sequence[Path], dots: int, options: Options, skip: Path | None = None
) -> Imported:
    """Read every file that can be read. `skip` is left out of folders: it is the output."""
    check_dots(dots)
    files = files_in(sources, skip)
    given, unused = given_notes(files)
    known = [path for path in files if path.suffix.lower() in READERS]
    jobs = run_limited(partial(read_file, options), known)
    results = dict(progress(jobs, "Reading shapes", len(known)))
    outlines, refused, ignored = [], [], []
    remarked: dict[str, list[str]] = {}
    taken: set[str] = set()
    for path, root in files.items():
        result = results.get(path, NoOutline(f"its type is not one of {' '.join(READERS)}"))
        if isinstance(result, NoOutline) and path not in sources:
            ignored.append(path)
            continue
        for found in result if isinstance(result, list) else [Found(None, str(result))]:
            place = f" ({found.place})" * bool(found.place)
            if found.points is None:
                refused.append(f"{path}{place}: {found.remark}")
                continue
            name = _unique(found.name or " ".join([path.stem, found.place]), taken)
            notes = {
                "source": path.relative_to(root).as_posix() + place,
                "credit": options.credit,
                "licence": options.licence,
            }
            notes |= stated(found.notes) | stated(given[path])
            outlines.append(Outline(name, found.points, {k: _tidy(v) for k, v in notes.items()}))
            if found.remark:
                remarked.setdefault(found.remark, []).append(name)
    outlines = _spaced_and_flagged(outlines, dots)
    remarks = [f"{', '.join(names)}: {remark}" for remark, names in remarked.items()]
    remarks += [
        f"{outline.name}: {crowded} of its dots crowd others, in thin parts or narrow gaps"
        for outline in outlines
        if (crowded := crowded_dots(outline.points)) > _CROWDED * dots
    ]
    return Imported(outlines, refused, sorted(remarks) + unused, ignored)


def files_in(sources: Sequence[Path], skip: Path | None = None) -> dict[Path, Path]:
    """Each file once, with the folder that it was found under, in one order on every system."""
    files: dict[Path, tuple[Path, Path]] = {}
    for source in sources:
        # Windows leaves wildcards to the program.
        matches = [source] if source.exists() else sorted(source.parent.glob(source.name))
        if not matches:
            raise InputError(f"{source}: there is no such file or folder. Check its name.")
        for match in matches:
            root = match if match.is_dir() else match.parent
            for path in sorted(match.rglob("*"), key=Path.as_posix) if match.is_dir() else [match]:
                hidden = any(part.startswith(_HIDDEN) for part in path.relative_to(match).parts)
                if path.is_file() and not hidden and path.name.lower() not in CREDITS:
                    files.setdefault(path.resolve(), (path, root))
    return dict(pair for real, pair in files.items() if not skip or real != skip.resolve())


def _spaced_and_flagged(outlines: list[Outline], dots: int) -> list[Outline]:
    # Traced outlines are compared, since dots render a thin part differently from each start.
    groups = duplicate_groups([outline.points for outline in outlines])
    spaced = even_dots([outline.points for outline in outlines], dots)
    first: dict[int, str] = {}
    flagged = []
    for outline, points, group in zip(outlines, spaced, groups, strict=True):
        notes = {**outline.notes, "duplicate_of": first.get(group, "")}
        flagged.append(replace(outline, points=points, notes=notes))
        first.setdefault(group, outline.name)
    return flagged


def stated(notes: Mapping[str, str]) -> dict[str, str]:
    """Those that say anything."""
    return {key: tidy for key, text in notes.items() if (tidy := _tidy(text)) not in _EMPTY}


def _unique(name: str, taken: set[str]) -> str:
    base = _tidy(name) or "shape"
    names = (f"{base}-{number}" if number > 1 else base for number in count(1))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def _tidy(text: str) -> str:
    """One line of printable text."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
