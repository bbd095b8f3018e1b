"""The matching report's methods, filled in from the sessions' own records."""

from collections.abc import Iterator

from amodal.analysis.matching.agreement import RESAMPLES
from amodal.analysis.matching.people import TIMED_S
from amodal.analysis.matching.phrases import group_of
from amodal.analysis.matching.results import Results
from amodal.analysis.report.page import Section
from amodal.analysis.report.sittings import display, participants, software
from amodal.analysis.report.words import counted, either, listed
from amodal.models.matching.network import MODEL
from amodal.stimuli.objects.shelves import EVERYDAY

_SEARCH = (
    "Analysis by synthesis (after Yildirim and others, 2023) took, for each test object, the "
    "{shapes} nearest shapes from a library of {library} generated objects and those of the other "
    "trials. It searched shape and three rotations by Bayesian optimisation for {iterations} "
    "iterations, draping and rendering each guess, and chose the object whose best guess "
    "correlated more with the target's picture. Each stimulus had {runs} such run(s)."
)
_OBSERVERS = {
    "synthesis": "As “synthesis”, it compared a network's features.",
    "synthesis-pixels": "As “synthesis-pixels”, it compared blurred pixels.",
    "bottom-up": "The bottom-up observer chose the test picture whose features correlated more "
    "with the target's.",
    "fine-tuned": "The fine-tuned observer compared the pictures' features through a linear "
    "discriminant read-out, trained on {objects} other generated objects.",
}


def methods(study: Results) -> Section:
    cohort = study.cohort
    parts = (
        [_people(study), _imported(study.imported)]
        if study.imported
        else [_people(study), display(cohort), _procedure(study)]
    )
    parts += [_analysis(study), _observers(study), software(cohort)]
    return Section("Methods", [text for part in parts if (text := " ".join(part))])


def _people(study: Results) -> Iterator[str]:
    yield from participants(study.cohort)
    sizes = study.trials.groupby(["occluded", "duration_s"], as_index=False)[
        "participant"
    ].nunique()
    groups = "; ".join(f"{row.participant} {group_of(row)}" for row in sizes.itertuples())
    yield f"By condition, they were {groups}. {counted(len(study.trials), 'trial')} were analysed."
    if models := [s.info.observer["model"] for s in study.cohort.sessions if s.info.observer]:
        yield f"Simulated participants followed the {either(models)} model."
        yield "No person gave those data."


def _imported(record: dict) -> Iterator[str]:
    yield f"The trials were run by another program, and imported from {record['table']}."
    yield from record["notes"]


def _procedure(study: Results) -> Iterator[str]:
    config = study.cohort.config
    kinds = listed(
        f"{c.trials} of {'the same' if c.distractor == 'same' else 'another'}"
        for c in config.conditions
    )
    sources = ("generated" if c.objects == EVERYDAY else "the lab's own" for c in config.conditions)
    practice = either(s.info.config["procedure"]["practice_trials"] for s in study.cohort.sessions)
    yield (
        f"A trial showed a target object above two bare test objects, in pictures of "
        f"{config.stimulus.size_deg:g}° each. One test object was the target in another pose. The "
        f"distractors were {kinds} category, among {either(sources)} objects "
        f"({listed(sorted(set(study.trials['category'])))}). Each object was turned at random by "
        f"up to {config.stimulus.rotation_deg:g}° about three axes. A covered target lay wholly "
        "under a simulated cloth that had fallen on it and come to rest. The participant pressed a "
        "key for the left or the right object, at any time from the pictures' onset and without "
        f"feedback. Order and side were random for each, after {practice} practice trials."
    )


def _analysis(study: Results) -> Iterator[str]:
    random = (
        f"by {grouping} {listed(['an intercept', *(' × '.join(term) for term in terms[1:])])}"
        for grouping, terms in study.accuracy_model.slopes.items()
    )
    yield (
        "Accuracy was fitted by a logistic mixed model (Laplace's approximation), with a fixed "
        f"mean for each cell of the design. Its independent random effects were, in Helmert "
        f"contrasts: {'; '.join(random)}. "
        "Wald's statistics were referred to F, with the participants' or "
        "the stimuli's remaining degrees of freedom, whichever were fewer."
    )
    if study.trials["rt_s"].count():
        yield (
            f"The logarithms of response times from {TIMED_S[0]:g} to {TIMED_S[1]:g} s, right or "
            "wrong, were fitted by the same model with normal errors."
        )


def _observers(study: Results) -> Iterator[str]:
    told = [_SEARCH.format(**own.settings) for own in study.observers if own.searches][:1]
    for own in sorted(study.observers, key=lambda own: not own.searches):
        told.append(_OBSERVERS[own.name].format(**own.settings))
    yield from told
    if any(own.name != "synthesis-pixels" for own in study.observers):
        yield f"The features were the last three stages of a pretrained ResNet-18 ({MODEL})."
    if study.observers:
        yield (
            "An observer's evidence was the difference between the two test objects' distances "
            f"from the target, over their sum. Standard errors of correlations came from "
            f"{RESAMPLES:,} bootstrap resamples of participants and stimuli, and conclusions were "
            "Bonferroni-adjusted over observers and conditions."
        )
