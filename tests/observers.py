"""A battery of simulated observers, and a reading of the report's conclusions about them.

An observer gives an aim for each stimulus, in degrees. The reading uses the sentences alone.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from amodal import analysis, models
from amodal.analysis.completion import cues
from amodal.analysis.completion.sections import bias, explained, findings
from amodal.analysis.completion.sections import cues as cue_section
from amodal.analysis.simulate import simulate


@dataclass(frozen=True)
class Observer:
    aims: tuple  # participants take them in turn; each is called with the lab
    models: tuple = ()  # the true model of each aim, where it has one
    looks: bool = True  # at the shape
    local: bool = True  # uses nothing but the gap's ends
    pull: float = 0.0
    unbiased: bool = False
    noise: float = 0.15  # shape units
    gains: tuple = (1, 1)  # the span of the participants' own
    even: bool = True  # people disagree as much on every stimulus
    fittable: bool = True  # its settings are among those that the report fits
    centre: str = "visible"
    planted: dict = field(default_factory=dict)


@lru_cache(maxsize=8)
def by_stimulus(lab, function):
    return np.array([function(stimulus) for stimulus in lab.stimuli])


def seen(function):
    return lambda lab, rng: by_stimulus(lab, function)


def model(name, gain=1, **settings):
    return seen(lambda s: gain * models.complete(name, s.visible, s.n_hidden, **settings).offset)


def as_run(name):
    return lambda lab, rng: lab.run(name)


def follower(name, local=True, gain=1, **settings):
    planted = settings | ({"gain": gain} if gain != 1 else {})
    return Observer((model(name, gain, **settings),), (name,), local=local, planted=planted)


def scaled(name, gain, local):
    aim = (lambda lab, rng: gain * lab.run(name),)
    return Observer(aim, (name,), local=local, planted={"gain": gain})


def tangents(s):
    """Where the two end segments would reach, a third of the chord further on."""
    steps = s.visible[[-1, 0]] - s.visible[[-2, 1]]
    return s.line.chord / 3 * (steps / np.hypot(*steps.T)[:, None]).mean(axis=0) @ s.line.normal


def at_random(lab, rng):
    return rng.uniform(-1, 1, len(lab.stimuli)) * lab.planned["range_deg"].to_numpy()


def secret(lab, rng):
    """The same for everyone, and related to nothing."""
    return np.random.default_rng(lab.seed).normal(0, 0.6, len(lab.stimuli))


BLIND = seen(lambda s: 0.03 * s.n_hidden)
SCREEN = seen(lambda s: 0.03 * s.n_hidden - 0.5 * s.line.midpoint @ s.line.normal)
TRUTH = seen(lambda s: s.truth)
ELASTICA, FORMLET = model("elastica", lam=20), model("formlet", count=16)
BATTERY = {
    "blind": Observer((BLIND,), looks=False),
    "screen": Observer((SCREEN,), looks=False),
    "screen, centred on the shape": Observer((SCREEN,), looks=False, centre="shape"),
    "constant": Observer((as_run("constant"),), looks=False),
    "random": Observer((at_random,), looks=False, noise=0),
    "hardly moves the probe": Observer((BLIND,), looks=False, pull=0.9),
    "sees what no model does": Observer((secret,)),
    "anchors, aiming at the truth": Observer((TRUTH,), local=False, pull=0.3, unbiased=True),
    "anchors, elastica": Observer((ELASTICA,), ("elastica",), pull=0.3, planted={"lam": 20}),
    "bulges by the chord": Observer((seen(lambda s: 0.25 * s.line.chord),)),
    "follows the tangents": Observer((seen(tangents),)),
    "mixed": Observer(
        (ELASTICA, FORMLET, BLIND), ("elastica", "formlet", None), local=False, even=False
    ),
    "own gains": Observer((ELASTICA,), ("elastica",), gains=(0.5, 1.5), even=False),
    "linear": Observer((model("linear"),), ("linear",), looks=False),
    "stiff": follower("elastica", lam=500),
    "elastica, gain 0.5": follower("elastica", gain=0.5, lam=5),
    "shapelet": follower("shapelet", local=False, count=6),
    "formlet": follower("formlet", local=False, count=16),
    "euler": scaled("euler", 0.6, local=True),
    "symmetry": follower("symmetry", local=False, min_evidence=20, lam=10),
    "exemplar": scaled("exemplar", 0.7, local=False),
    "learned": scaled("learned", 0.7, local=False),
    "learned-local": scaled("learned-local", 0.7, local=True),
    "learned-local, 8 end dots": Observer(
        (lambda lab, rng: lab.run("learned-local", end_dots=8),),
        ("learned-local",),
        local=False,
        fittable=False,
    ),
}


class Lab:
    """One study, whose models run once. Its cohorts are simulated in memory."""

    def __init__(self, config, data, names, participants=12):
        simulate(config, data, 1, "linear")
        self.study, self.participants, self.seed = analysis.load(data, names), participants, 0
        self.runs = {}
        self.planned = self.study.modelled.planned
        self.stimuli = [self.study.stimuli[name] for name in self.planned["stimulus"]]

    def run(self, name, **settings):
        """A model's offsets as trained on this study."""
        if (key := (name, *settings.items())) not in self.runs:
            modelled = replace(self.study.modelled, models=[models.configure(name, **settings)])
            self.runs[key] = modelled.fitted.table["prediction_deg"].to_numpy()
        return self.runs[key]

    def cohort(self, observer, seed):
        rng, self.seed = np.random.default_rng(seed), seed + 10**6
        limit, unit, truth = self.planned[["range_deg", "shape_unit_deg", "truth_deg"]].values.T
        members = []
        for number in range(self.participants):
            aim = observer.aims[number % len(observer.aims)](self, rng) * rng.uniform(
                *observer.gains
            )
            # An aim beyond the probe's range ends at its limit, in half of them give or take noise.
            aim = aim.clip(-limit, limit) if number % 2 or observer.pull else aim
            aim = aim + rng.normal(0, 0.03) * unit
            start = rng.uniform(-limit, limit)
            response = (
                aim + observer.pull * (start - aim) + rng.normal(0, observer.noise, len(aim)) * unit
            )
            response = response.clip(-limit, limit)
            rows = self.planned.drop(columns=["spacing_deg", "centre_deg"]).assign(
                participant=(name := f"sim-{number:02}"),
                practice=0,
                start_deg=start,
                response_deg=response,
                error=(response - truth) / unit,
            )
            members.append(replace(self.study.cohort.members[0], participant=name, rows=rows))
        study = analysis.Study(replace(self.study.cohort, members=members), self.study.models)
        vars(study)["modelled"] = self.study.modelled
        return study


def conclusions(study, observer):
    """The sentences that make a claim. The others only give the numbers of the sample."""
    who = study.cohort.who
    said = [*explained.cohort_conclusions(study), *explained.participant_conclusions(study)]
    said += bias.conclusions(study)
    if {cues.GLOBAL, cues.LOCAL} <= set(study.model_names):
        said += cue_section.contribution_conclusions(cue_section.gains_table(study), who)
        own = study.predictions.query("model == 'learned'")
        said += cue_section.disagreement_conclusions(cues.disagreement(study.trials, own), who)
    if not observer.looks and not study.uninformative:
        said.append(findings.conclusion(study.findings()))
    return " ".join(said)


def false_claims(text, observer, participants=12):
    """The kinds of claim in the text that are false of this observer."""
    true = [name for name in observer.models if name]
    one = true[0] if len(observer.models) == 1 else None
    best = (re.search(r"the (\S+) model explains", text) or [None, None])[1]
    beaten = re.findall(r"[\w-]+", (re.search(r"reliably more than (.*?)\.", text) or ["", ""])[1])
    fits = {name: int(n) for name, n in re.findall(r"(\S+) fits (\d+) reliably", text)}
    fits["linear"] = sum(map(int, re.findall(r"of (\d+) stay on the chord", text)))
    most = {name: participants // len(observer.models) for name in true}
    # Whoever follows no model may still be fitted best by one, but not fully.
    modelless = observer.looks and not true and observer.aims != (secret,)
    checks = {
        "a model explains": best and (not observer.looks or observer.aims == (secret,)),
        "no model explains": "No model explains" in text and observer.looks and one,
        "depends on shapes": "agree on something" in text and not observer.looks,
        "no dependence": "Nor were they shown" in text and observer.looks,
        "another beats the true model": one in beaten,
        "one model for a mixed cohort": len(true) > 1 and beaten,
        "nobody follows a model": "No model explains these" in text and len(true) > 1,
        "divided": "No single model" in text and len(observer.aims) == 1,
        "not the whole account": observer.fittable
        and one
        and one == best
        and "unexplained at" in text,
        "a participant's model": not modelless and any(n > most.get(m, 0) for m, n in fits.items()),
        "pull": ("are pulled" in text) != (observer.pull > 0),
        "bias": "reliably biased" in text and (observer.unbiased or not observer.looks),
        "whole contour": "contour explains" in text and observer.local,
        "disagreement": "disagree more on" in text and observer.even,
        "thesis": "agree with" in text and not observer.looks,
    }
    return [kind for kind, false in checks.items() if false]


def named(text, observer):
    """Whether the conclusions name every true model: for the cohort, or for some participants."""
    if len(observer.models) == 1 and observer.looks:
        return f"the {observer.models[0]} model explains" in text
    words = {name: f" {name} fits" for name in observer.models if name}
    return all(
        (word if name != "linear" else "on the chord") in text for name, word in words.items()
    )
