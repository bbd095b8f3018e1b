"""A matching study's people and observers, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.dictionary import HUMAN
from amodal.analysis.matching import people
from amodal.analysis.matching.agreement import Group
from amodal.analysis.matching.answers import Answers, Bench
from amodal.analysis.matching.inference import Model, adjusted_within
from amodal.analysis.matching.people import GROUP
from amodal.experiment.info import IMPORTED
from amodal.experiment.matching.archive import ARCHIVE, TESTS, Archive
from amodal.models.matching.registry import Observer


@dataclass(frozen=True, eq=False)
class Results:
    cohort: Cohort
    asked: Sequence[Observer]
    workers: int | None = None
    cluster: str | None = None

    @cached_property
    def trials(self) -> pd.DataFrame:
        return people.trials_of(self.cohort)

    @property
    def durations(self) -> list[str]:
        return list(self.trials["duration_s"].cat.categories)

    @property
    def imported(self) -> dict | None:
        """How the table was read, if the trials are another program's."""
        return self.cohort.sessions[0].info.plan.get(IMPORTED)

    @cached_property
    def accuracy_model(self) -> Model:
        return Model(self.trials, "correct")

    @cached_property
    def time_model(self) -> Model:
        return Model(self.trials.dropna(subset="log_rt"), "log_rt")

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.cohort.sessions[0].folder / ARCHIVE)

    @cached_property
    def stimuli(self) -> list[str]:
        """All the study's that are stored, so that what observers do depends on no participant."""
        plan, ending = self.cohort.sessions[0].info.plan, f"-{TESTS[0]}.png"
        practice = {row["stimulus"] for row in plan.get("stimuli", ()) if row["practice"]}
        stored = (name.removesuffix(ending) for name in self.archive.files if name.endswith(ending))
        return sorted(name for name in stored if name not in practice)

    @cached_property
    def observers(self) -> list[Observer]:
        """Those that the stored stimuli suffice for."""
        if not self.asked or not self.stimuli:
            return []
        meshes = any(name.endswith(".ply") for name in self.archive.files)
        return [observer for observer in self.asked if meshes or not observer.searches]

    @cached_property
    def answers(self) -> list[Answers]:
        if not self.observers:
            return []
        limit_deg = self.cohort.config.stimulus.rotation_deg
        bench = Bench(self.archive, self.stimuli, limit_deg, self.workers, self.cluster)
        levels = self.trials["occluded"].cat.categories.tolist()
        return [bench.answers(observer, level) for observer in self.observers for level in levels]

    @cached_property
    def groups(self) -> dict[tuple[int, str], Group]:
        return {
            key: Group(own, [a for a in self.answers if a.occluded == key[0]])
            for key, own in self.trials.groupby(GROUP)
        }

    def by_group(self, rows_of: Callable[[Group], list[dict]]) -> pd.DataFrame:
        """Of the groups that are large enough. Each p is adjusted over the rows like it."""
        table = pd.DataFrame(
            dict(zip(GROUP, key, strict=True)) | row
            for key, group in self.groups.items()
            if group.is_large_enough
            for row in rows_of(group)
        )
        if "p" not in table:
            return table
        return adjusted_within(table, [*GROUP, *table.columns.intersection(["trials"])])

    @cached_property
    def correlations(self) -> pd.DataFrame:
        return self.by_group(Group.correlations)

    @cached_property
    def by_condition(self) -> pd.DataFrame:
        return self.summary(GROUP)

    def summary(self, by: list[str]) -> pd.DataFrame:
        """People's rows, and then each observer's final accuracy on the same stimuli."""
        rows, cells = [], self.trials.groupby(by)["stimulus"].unique()
        for answers in self.answers:
            shares = pd.Series(answers.correct[..., -1].mean(axis=1), answers.stimuli)
            rows += [
                {"system": answers.observer.name, **dict(zip(by, levels, strict=True))}
                | people.accuracy_of(shares[list(stimuli)])
                | {"trials": len(stimuli)}
                for levels, stimuli in cells.items()
                if levels[0] == answers.occluded
            ]
        own = people.summary(self.trials, by).to_dict("records")
        table = pd.DataFrame([*({"system": HUMAN} | row for row in own), *rows])
        return table.astype({"participants": "Int64"})

    def iterations(self) -> pd.DataFrame:
        """Each searching observer's accuracy after each iteration."""
        return pd.DataFrame(
            {"observer": a.observer.name, "occluded": a.occluded, "iteration": i + 1}
            | people.accuracy_of(shares)
            for a in self.answers
            if a.observer.searches
            for i, shares in enumerate(a.correct.mean(axis=1).T)
        )

    def observers_by_stimulus(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame(
                {"observer": a.observer.name, "occluded": a.occluded, "stimulus": a.stimuli}
                | {"accuracy": a.correct[..., -1].mean(1), "evidence": a.evidence[..., -1].mean(1)}
                | {"settled_at": a.settled.mean(1) if a.observer.searches else np.nan}
            )
            for a in self.answers
        )

    def searches(self) -> pd.DataFrame:
        """A row for each search, with its evidence after each iteration."""
        return pd.concat(
            pd.DataFrame(
                a.evidence.reshape(-1, a.evidence.shape[-1]),
                pd.MultiIndex.from_product(
                    [[a.observer.name], [a.occluded], a.stimuli, range(1, a.evidence.shape[1] + 1)],
                    names=["observer", "occluded", "stimulus", "run"],
                ),
            ).rename(columns=lambda i: f"after_{i + 1}")
            for a in self.answers
            if a.observer.searches
        ).reset_index()
