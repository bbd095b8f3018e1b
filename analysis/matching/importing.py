"""`amodal import-data --task matching`: another program's trials, with or without stimuli."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from amodal.analysis.importing import Made, Request, not_yet_there, session, written
from amodal.analysis.matching.table import read_trials
from amodal.analysis.report.words import counted, listed
from amodal.common.console import progress, say, show_table
from amodal.common.errors import InputError
from amodal.conditions.matching.config import MatchingConfig
from amodal.experiment import log
from amodal.experiment.folders import create
from amodal.experiment.info import IMPORTED
from amodal.experiment.matching.archive import ARCHIVE, TARGETS, TESTS, packed, ply, png
from amodal.experiment.matching.task import imported_code
from amodal.stimuli.objects.meshes import ENDINGS, read_mesh

PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
LARGEST_PX = 400


def import_table(request: Request, stimuli: Path | None = None) -> None:
    rows, notes = read_trials(request.table, request.columns)
    main = rows[rows["practice"] == 0]
    archive = packed(_stimulus_files(stimuli, main) if stimuli else {})
    record = {"table": request.table.name, "factors": [], "notes": notes}
    record["stimuli"] = hashlib.sha256(archive).hexdigest()[:16]
    count = rows.groupby(["participant", "session"]).ngroups
    made = list(progress(_sessions(request, rows, record), "Importing", count))
    new = not_yet_there(made, request.out, request.table)
    for folder, info, content in progress(new, "Writing"):
        create(folder, info, {ARCHIVE: archive, log.LOG: content})
    groups = main.astype({"duration_s": str}).groupby(["occluded", "duration_s"], as_index=False)
    show_table(
        groups.agg(
            participants=("participant", "nunique"),
            trials=("correct", "size"),
            accuracy=("correct", "mean"),
            median_rt_s=("rt_s", "median"),
        )
    )
    people = counted(main["participant"].nunique(), "participant")
    shown = counted(main["stimulus"].nunique(), "stimulus", "stimuli")
    told = f"{people} answered {counted(len(main), 'trial')} on {shown}."
    say("\n".join(["", told, *notes, written(len(new), len(made) - len(new), request.out)]))


def _sessions(request: Request, rows: pd.DataFrame, record: dict) -> Iterator[Made]:
    settings = {"conditions": [{"distractor": "same", "trials": 1}]}  # only the name means anything
    config = MatchingConfig.model_validate({"task": "matching", "name": request.name, **settings})
    code = imported_code(request.name, record["stimuli"])
    rows = rows.sort_values(["practice", "trial"], ascending=[False, True], kind="stable")
    rows = (
        rows.assign(block=1 - rows["practice"]).astype(object).where(lambda own: own.notna(), None)
    )
    for who, own in rows.groupby(["participant", "session"]):
        trials = own.drop(columns=["participant", "session", "trial"]).to_dict("records")
        answers = [{"correct": trial.pop("correct")} for trial in trials]
        yield session(
            config, request.kind, who, code, {"trials": trials, IMPORTED: record}, answers
        )


def _stimulus_files(folder: Path, trials: pd.DataFrame) -> dict[str, bytes]:
    """Every stimulus needs its pictures, and either all or none have their two meshes."""
    if not folder.is_dir():
        raise InputError(f"--stimuli {folder}: there is no such folder. Check its name.")
    found: dict[tuple[str, bool], Path] = {}
    for path in sorted(folder.iterdir()):
        name, _, part = path.stem.casefold().replace("_", "-").rpartition("-")
        if path.suffix.lower() in (*PICTURES, *ENDINGS) and part in (*TARGETS, *TESTS):
            key = f"{_plain(name)}-{part}", path.suffix.lower() in ENDINGS
            if found.setdefault(key, path) != path:
                raise InputError(f"{found[key]} and {path} are the same part. Remove one.")
    wanted = [(part, False) for part in (*(TARGETS[i] for i in set(trials["occluded"])), *TESTS)]
    wanted += [(part, True) for part in TESTS if any(is_mesh for _, is_mesh in found)]
    paths = {
        f"{name}-{part}.{'ply' if is_mesh else 'png'}": found.get(
            (f"{_plain(name)}-{part}", is_mesh)
        )
        for name in trials["stimulus"].unique()
        for part, is_mesh in wanted
    }
    if lacking := [name for name, path in paths.items() if not path]:
        raise InputError(
            f"{folder} lacks {listed(lacking, 5)}. Add them, in any common format, or leave out "
            "--stimuli."
        )
    return {
        name: ply(read_mesh(path)) if name.endswith(".ply") else png(_square(path))
        for name, path in progress(paths.items(), "Reading the stimuli")
        if path
    }


def _plain(name: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return name.lstrip("0") if name.isdecimal() else name.casefold().replace("_", "-")


def _square(path: Path) -> np.ndarray:
    """In greys, with anything transparent on black, and padded with its corner's grey."""
    try:
        with Image.open(path) as image:
            deep = image.mode.startswith("I")
            own = Image.fromarray(np.asarray(image) / 257).convert("L") if deep else image
            coloured = ImageOps.exif_transpose(own).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: this picture cannot be read ({error}). Save it again.") from None
    grey = Image.alpha_composite(Image.new("RGBA", coloured.size, "black"), coloured).convert("L")
    side = min(max(grey.size), LARGEST_PX)
    return np.asarray(ImageOps.pad(grey, (side, side), color=int(np.asarray(grey)[0, 0])))
