"""A completion study as a notebook meets it."""

from collections.abc import Iterable
from pathlib import Path

from amodal.analysis.cohort import Words, gather
from amodal.analysis.completion.results import Results
from amodal.analysis.output import replacing
from amodal.models.registry import THESIS, Model, resolve


class Study(Results):
    """A completion study's data and models, as `load` returns them. Its tables are DataFrames.

    The models run when something first needs their predictions.

    Attributes:
        cohort: The chosen sessions. `cohort.table()` lists those that count, and
            `cohort.left_out` those that do not.
        models: The models, with their settings.
    """

    def report(self, out: str | Path, thesis_tests: bool = False) -> Path:
        """Write what `amodal analyze` writes, and return the page's path.

        Args:
            out: The folder for the report.
            thesis_tests: Add the tests as the thesis ran them.
        """
        from amodal.analysis.completion import report  # matplotlib is slow to import
        from amodal.analysis.report import writing

        with replacing(Path(out)) as folder:
            writing.write(folder, self.cohort, report.sections(self, thesis_tests))
        return Path(out) / "report.html"


def load(
    data: str | Path,
    models: str | Iterable[str | Model] = THESIS,
    *,
    settings: Iterable[str] = (),
    kinds: Words = (),
    study: Words = (),
    exclude: Words = (),
    rename: Words = (),
) -> Study:
    """Read the completion sessions in a data folder, as `amodal analyze` does.

    Args:
        data: A data folder, a folder of several, or one session.
        models: Names with commas between them, "all", or a list of names, `.py` files,
            functions and results of `models.configure`.
        settings: Models' settings, like `["elastica.lam=20"]`.
        kinds: Which of real, pilot and simulated sessions to take. By default, the first of
            those that is there.
        study: A study's name, task or stimulus code, if the folder holds several.
        exclude: What to leave out, like `["P03: fell asleep", "P07/1/10-25"]`.
        rename: Folders to count as another participant's, like `["laptop/sub-P01=P13"]`.
    """
    chosen = resolve(models, settings)
    cohort = gather(data, kinds=kinds, study=study, exclude=exclude, rename=rename)
    return Study(cohort, chosen)
