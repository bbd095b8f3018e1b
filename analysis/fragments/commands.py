"""`amodal fragments`: measure, fit, sample and perturb."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from amodal.common.console import progress, say, say_lists
from amodal.common.errors import InputError

app = Typer(
    help="Measure corners in images, and make stimuli that follow them.", no_args_is_help=True
)

Out = Annotated[Path, Option(metavar="DIR", help="The folder to write.")]
Step = Annotated[float, Option(metavar="DEG", help="Between directions: 90, 45 or 30.")]
Scale = Annotated[int, Option(metavar="PX", help="The length of an edge, from 12 to 48.")]
Size = Annotated[
    int, Option(min=64, max=2048, metavar="PX", help="Scale larger images down to this.")
]
Measured = Annotated[Path, Argument(metavar="DIR", help="From `measure`; or its statistics-2.npz.")]
Spacing = Annotated[
    int | None, Option(metavar="PX", help="The square's side.", show_default="the scale")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same stimuli.")]


@app.command()
def measure(
    sources: Annotated[list[Path], Argument(help="Images and folders; or one or two shape sets.")],
    out: Out,
    against: Annotated[
        list[Path] | None, Option(metavar="SOURCE", help="A second source to compare. Repeatable.")
    ] = None,
    step: Step = 45,
    scale: Scale = 16,
    size: Size = 1024,
) -> None:
    """Find the frequencies and covariances of contour fragments, and write a report."""
    from dataclasses import replace

    from amodal.analysis.fragments import report
    from amodal.analysis.output import replacing
    from amodal.analysis.report.page import drawing_ahead
    from amodal.stimuli.fragments.basis import Basis
    from amodal.stimuli.fragments.sources import images_of
    from amodal.stimuli.fragments.statistics import statistics_of
    from amodal.stimuli.sets import is_set

    if not against and len(sources) == 2 and all(map(is_set, sources)):
        sources, against = sources[:1], sources[1:]
    basis, given = (
        Basis(step, scale),
        [images_of(own, size, out) for own in (sources, against) if own],
    )
    if len({own.name for own in given}) < len(given):
        given[1] = replace(given[1], name=f"{given[1].name} (2)")
    with replacing(out, "fragments") as folder, drawing_ahead(""):
        found = [statistics_of(own, basis) for own in given]
        for own, name in zip(found, ("statistics", "statistics-2"), strict=False):
            own.save(folder / f"{name}.npz")
        names = " and ".join(own.name for own in found)
        said = _page(folder, out, f"Contour fragments: {names}", report.measured(found))
    say(said)


@app.command()
def fit(measured: Measured, spacing: Spacing = None) -> None:
    """Fit the maximum-entropy model of four fragments on a square. Its report goes to DIR/fit."""
    import numpy as np

    from amodal.analysis.fragments import api, report
    from amodal.analysis.output import replacing

    statistics = api.Statistics.load(measured)
    model, out = api.fit(statistics, spacing), _fit_folder(measured)
    with replacing(out, "fit") as folder:
        np.savez(
            folder / "model.npz",
            first=model.first,
            second=model.second,
            spacing_px=model.spacing_px,
            probabilities=model.probabilities,
            couplings=model.couplings,
        )
        said = _page(folder, out, f"Four fragments: {statistics.name}", report.modelled(model))
    say(said)


@app.command()
def sample(
    measured: Measured,
    out: Out,
    count: Annotated[int, Option(min=1, max=100_000, metavar="N", help="How many stimuli.")] = 100,
    seed: Seed = 1,
    size: Annotated[int, Option(min=32, max=2048, metavar="PX", help="The pictures' side.")] = 256,
) -> None:
    """Draw stimuli from the model that `fit` found."""
    from amodal.analysis.fragments import api
    from amodal.analysis.output import replacing
    from amodal.common.tables import write_table

    model = _stored_model(measured)
    table = model.sample(count, seed)
    table.insert(0, "file", [f"sample-{n:0{len(str(count))}}.png" for n in range(1, count + 1)])
    with replacing(out, "samples") as folder:
        write_table(table, folder / "samples.csv")
        for row in progress(table.to_dict("records"), "Drawing"):
            api.draw(model, row, size).save(folder / row["file"])
    say(f"Wrote {count} stimuli and samples.csv to {out}")


@app.command()
def perturb(
    sources: Annotated[list[Path], Argument(help="Images and folders, or one shape set.")],
    out: Out,
    place: Annotated[
        float, Option(min=0, max=2048, metavar="PX", help="Move each fragment this far.")
    ] = 0,
    rotation: Annotated[
        float, Option(min=0, max=180, metavar="DEG", help="Turn each by this, left or right.")
    ] = 0,
    seed: Seed = 1,
    step: Step = 45,
    scale: Scale = 16,
    size: Size = 1024,
) -> None:
    """Draw each image's fragments again, with their places or rotations jittered."""
    import re
    import zlib

    import pandas as pd

    from amodal.analysis.fragments import api
    from amodal.analysis.output import replacing
    from amodal.common.tables import write_table
    from amodal.stimuli.fragments.sources import images_of

    basis, images, tables = api.Basis(step, scale), images_of(sources, size, out), {}
    with replacing(out, "perturbed") as folder:
        for name, image in progress(images.named, "Drawing", images.count):
            own = seed * 2**32 + zlib.crc32(name.encode(errors="replace"))
            picture, table = api.perturb(image, place, rotation, own, basis)
            stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:100]
            while (folder / f"{stem}.png").exists():
                stem += "_"
            picture.save(folder / f"{stem}.png")
            tables[f"{stem}.png"] = table
        say_lists({"Refused": images.refused})
        if not tables:
            raise InputError("Nothing could be read, so nothing was written.")
        write_table(pd.concat(tables, names=["file"]).reset_index("file"), folder / "fragments.csv")
    say(f"Wrote {len(tables)} picture{'s' * (len(tables) > 1)} and fragments.csv to {out}")


def _page(folder: Path, out: Path, title: str, sections: Any) -> str:
    from importlib.metadata import version

    from amodal.analysis.report.page import summary, write_page

    write_page(folder, title, f"Made with amodal {version('amodal')}.", "", sections)
    return summary(sections, out)


def _fit_folder(measured: Path) -> Path:
    ending = measured.stem.removeprefix("statistics")
    return measured / "fit" if measured.is_dir() else measured.parent / f"fit{ending}"


def _stored_model(measured: Path) -> Any:
    import zipfile

    import numpy as np

    from amodal.stimuli.fragments.model import Model, targets
    from amodal.stimuli.fragments.statistics import Statistics

    statistics, path = Statistics.load(measured), _fit_folder(measured) / "model.npz"
    try:
        with path.open("rb") as file, np.load(file) as stored:
            first, second = targets(statistics, spacing := int(stored["spacing_px"]))
            if np.allclose(second, stored["second"], rtol=1e-9, atol=0):
                return Model(statistics.basis, spacing, first, second, stored["probabilities"])
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        pass
    raise InputError(
        f"{path}: it is missing, or of earlier statistics. Run `amodal fragments fit` first."
    )
