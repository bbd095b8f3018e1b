"""`amodal shapes cut`, `parts` and `abstract`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option
from typer.core import TyperCommand

from amodal.common.console import progress, say, say_lists
from amodal.common.errors import InputError
from amodal.stimuli.options import SET_HELP, Credit, Dots, Licence, Out, Overwrite, check_out

Vocabulary = Annotated[
    str | None,
    Option(
        metavar="[FILE]",
        help="Name and fit simple parts: superellipses and rectangles, or a shape file's shapes.",
    ),
]
_APART_FROM = 12  # jobs: fewer are done before other processes could start


class WithVocabulary(TyperCommand):
    """`--vocabulary` alone means the standard one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for i, word in reversed(list(enumerate(args))):
            if word == "--vocabulary" and "".join(args[i + 1 : i + 2] or "-").startswith("-"):
                args.insert(i + 1, "standard")
        return super().parse_args(ctx, args)


def cut(
    photos: Annotated[list[Path], Argument(help="Photographs, short clips, or folders.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the masks and sheet.html.")],
    pick: Annotated[
        list[str] | None, Option(metavar="NAME=N", help="Take another choice from the sheet.")
    ] = None,
    point: Annotated[
        list[str] | None,
        Option(metavar="NAME=X,Y", help="A pixel of the object, from the top left."),
    ] = None,
    box: Annotated[
        list[str] | None, Option(metavar="NAME=X,Y,X,Y", help="Two corners of a box around it.")
    ] = None,
    refine: Annotated[
        Literal["pixels", "sam"] | None,
        Option(
            help="With sam, a pretrained segmenter finishes the outlines.",
            show_default="as before, or pixels",
        ),
    ] = None,
    frames: Annotated[
        bool, Option("--frames", help="The images of each folder are the frames of one clip.")
    ] = False,
    credit: Credit = "",
    licence: Licence = "",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Forget earlier choices, and replace edited masks.")
    ] = False,
) -> None:
    """Cut the main object out of each photograph, as a mask for `shapes import`.

    Run it again with --pick, --point or --box to mend a cut. Each may be repeated, and the folder
    remembers them.
    """
    from amodal.stimuli.grouping import choices, sheet
    from amodal.stimuli.grouping.folder import Folder
    from amodal.stimuli.grouping.photos import sources_in

    sheet.check_folder(out, overwrite)
    sources, remarks = sources_in(photos, out, frames)
    stated = choices.stated({"pick": pick or (), "point": point or (), "box": box or ()}, sources)
    refined = {"refine": refine} if refine else {}
    changes = {source.name: stated.get(source.name, {}) | refined for source in sources}
    notes = {key: text for key, text in (("credit", credit), ("licence", licence)) if text}
    folder = Folder(out, overwrite)
    count, present = folder.cut(sources, changes, notes), folder.present()
    say_lists(
        {
            "Refused": folder.refused,
            "Not replaced, without --overwrite": folder.kept,
            "Doubtful": [
                f"{name}: {'; '.join(own.doubts)}" for name, own in present.items() if own.doubts
            ],
            "Remarks": remarks,
        }
    )
    if present:
        say(f"Cut {count} anew; {out} has masks of {len(present)}. Look at {folder.write_sheet()}")
    if not count and (folder.refused or folder.kept) and (stated or not present):
        raise InputError("No mask was written.")
    say(f'Then: amodal shapes import "{out}" --out mine.csv')


def parts(
    sources: Annotated[
        list[Path], Argument(help=f"Photographs or folders of them; or one set: {SET_HELP}")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for parts.csv and sheet.html.")],
    vocabulary: Vocabulary = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace those two files.")] = False,
) -> None:
    """Find symmetric parts with their axes, and group them into objects."""
    from amodal.common.tables import write_table
    from amodal.stimuli.grouping import listing, sheet
    from amodal.stimuli.grouping.photos import sources_in
    from amodal.stimuli.sets import is_set, load_shapes

    sheet.check_folder(out, overwrite, replaces_ours=False)
    check_out(out / "parts.csv", overwrite, ".csv", sources)
    namer, refused = _namer(vocabulary), []
    sets = [source for source in sources if is_set(source)]
    if sets and len(sources) > 1:
        raise InputError(f"{sets[0]} is a set of shapes. Give it alone, or give only photographs.")
    if sets:
        shapes = load_shapes(str(sets[0]), 240)
        results = _each(listing.of_outline, [(*own, namer) for own in shapes.items()])
    else:
        photos = sources_in(sources, None)[0]
        results = _each(listing.of_photograph, [(own, namer) for own in photos], slow=bool(namer))
        refused = [
            f"{p.path}: {r}" for p, r in zip(photos, results, strict=True) if isinstance(r, str)
        ]
        results = [result for result in results if not isinstance(result, str)]
    say_lists({"Refused": refused})
    if not results:
        raise InputError("Nothing could be read, so nothing was written.")
    write_table(table := listing.table(results), out / "parts.csv")
    lead = ["White lines are axes." + " Parts of one object share a colour." * (not sets)]
    page = sheet.write(out, "Parts", lead, [card for _, card in results])
    say(f"Wrote {len(table)} parts of {len(results)} to {out / 'parts.csv'}. Look at {page}")


def abstract(
    shapes: Annotated[str, Argument(metavar="SET", help=SET_HELP)],
    out: Out,
    vocabulary: Vocabulary = None,
    dots: Dots = 120,
    overwrite: Overwrite = False,
) -> None:
    """Rebuild each outline from its parts, as a further class of stimuli."""
    from amodal.stimuli.grouping.medial import rebuilt
    from amodal.stimuli.sets import Outline, load_shapes, read_outlines, write_shapes
    from amodal.stimuli.spacing import check_dots, even_dots

    check_out(out, overwrite, ".csv", [Path(shapes), Path(vocabulary or shapes)])
    check_dots(dots)
    namer, originals = _namer(vocabulary), load_shapes(shapes, 240)
    found = even_dots(_each(rebuilt, [(points, namer) for points in originals.values()]), dots)
    how = f"the vocabulary {Path(vocabulary).name}" if vocabulary else "symmetric parts"
    outlines = []
    for own, points in zip(read_outlines(shapes), found, strict=True):
        source = f"{own.notes.get('source') or own.name}, rebuilt from {how}"
        outlines.append(Outline(own.name, points, {**own.notes, "source": source}))
    write_shapes(outlines, out)
    say(f"Wrote {len(outlines)} shapes of {dots} dots to {out}.")
    say(f'Compare them with: amodal shapes show "{shapes}" "{out}"')


def _namer(vocabulary: str | None) -> Any:
    from amodal.stimuli.grouping.naming import Namer
    from amodal.stimuli.grouping.vocabulary import vocabulary_of

    return Namer(vocabulary_of(vocabulary)).prepared() if vocabulary else None


def _each(job: Any, arguments: Sequence[tuple], slow: bool = False) -> list[Any]:
    from joblib import Parallel, delayed

    parallel = Parallel(
        -1 if len(arguments) >= (2 if slow else _APART_FROM) else 1, return_as="generator"
    )
    done = parallel(delayed(job)(*own) for own in arguments)
    return list(progress(done, "Finding parts", len(arguments)))
