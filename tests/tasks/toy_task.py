"""A whole task in one file, outside amodal's source: is the dot on the left or on the right?"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from amodal.analysis.dictionary import Dictionary
from amodal.analysis.report.page import Section, Table
from amodal.analysis.simulate import Population, Simulated
from amodal.conditions.fields import Number, Whole
from amodal.conditions.fields import Section as Keys
from amodal.conditions.schema import StudyConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.task import Materials, Outline, Task, fingerprint_of
from amodal.stimuli.scene import Dots
from amodal.tasks import Entry

ENTRY = Entry(
    title="Left or right",
    config="toy_task:Config",
    trials="toy_task:Sides",
    view="toy_task:View",
    observers="toy_task:population",
    report="toy_task:sections",
    export="toy_task:DICTIONARY",
)
DICTIONARY = Dictionary(
    "The participant says on which side a dot is.",
    {"x_deg": ("The dot's place.", "deg"), "right": ("1 if the answer was right.", None)},
)


class Condition(Keys):
    x_deg: Number
    trials: Whole


class Config(StudyConfig):
    task: Literal["toy"]
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1)]

    @property
    def exact_at_deg(self):
        return 1


@dataclass
class Trial:
    columns: dict
    rest_before: bool = False


def scene_at(x_deg):
    return (Dots(np.array([[x_deg, 0]]), 0.5, (0, 0, 0)),)


class Sides(Task):
    @staticmethod
    def materials(config):
        scenes = [scene_at(x) for x in sorted(c.x_deg for c in config.conditions)]
        return Materials(fingerprint_of(config.display.background, scenes), {})

    @staticmethod
    def plan(config, rng):
        places = [c.x_deg for c in config.conditions for _ in range(c.trials)]
        return {"x_deg": rng.permutation(places).tolist()}

    @staticmethod
    def outline(config):
        table = pd.DataFrame(c.model_dump() for c in config.conditions)
        return Outline(table, table["trials"].sum(), practice_trials=0, trial_s=1, lines=[])

    def __init__(self, config, plan, folder):
        super().__init__(config, plan, folder)
        self.columns, self.responses = ("block", "practice", "x_deg", "right"), {"right": int}
        self.places, self.done = plan["x_deg"], 0
        self.reach_deg = (max(map(abs, self.places)) + 1, 1)

    @property
    def progress(self):
        return self.done, len(self.places)

    def upcoming(self):
        if self.done < len(self.places):
            return Trial({"block": 1, "practice": 0, "x_deg": self.places[self.done]})

    def advance(self, row):
        self.done += 1

    def scene(self, trial):
        return scene_at(trial.columns["x_deg"])


@dataclass
class View:
    screen: object
    config: Config

    def respond(self, trial):
        screen = self.screen
        painted = screen.paint(scene_at(trial.columns["x_deg"]))
        for event in screen.watch(f"trial {screen.trial}", lambda: screen.draw(*painted)):
            if event and event.presses("left", "right"):
                return {"right": event.name == "right"}


def population(config, recipe):
    def member(participant):
        def answer(trial, number):
            noise = seeded(config.seed, participant, number).normal(0, recipe.noise or 0)
            return {"right": trial.columns["x_deg"] + noise > 0}

        return Simulated({"noise": recipe.noise}, answer)

    return Population("eye", member)


def sections(cohort):
    shares = cohort.trials.groupby("x_deg", as_index=False)["right"].mean()
    return [Section("Answers", [Table("summary", "The share of right.", shares, folder="")])]
