"""What differs between the two judgements: their columns, their keys and what a trial shows."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from amodal.conditions.motion.config import Condition, MotionConfig
from amodal.experiment.motion.stage import Flight, Stage
from amodal.experiment.staircase import Rule
from amodal.experiment.task import Row
from amodal.stimuli.geometry import Points, as_points
from amodal.stimuli.motion import turned
from amodal.stimuli.scene import Polygon

FIXATION_RADIUS_DEG = 0.1
FIXATION_INSIDE_DEG = 0.5  # from the occluder's straight edge
TICK_WIDTH_DEG = 0.09
COMMON_RATES_HZ = (60, 75, 100, 120, 144, 160, 165, 180, 200, 240, 320, 360, 480)


@dataclass(frozen=True)
class Extrapolation:
    config: MotionConfig

    COLUMNS: ClassVar = (
        *("curvature_per_deg", "frames_shown", "frames_hidden", "rotation_deg", "truth_deg"),
        *("tick_deg", "tick_error_deg", "above", "correct"),
    )
    LEVEL: ClassVar = "tick_deg"
    ANSWER: ClassVar = "above"
    RESPONSES: ClassVar = {LEVEL: float, ANSWER: int}
    KEYS: ClassVar = {"up": 1, "down": 0}

    @property
    def motion_s(self) -> float:
        return self.config.extrapolation.duration_s + self._vanishing_s

    @property
    def _vanishing_s(self) -> float:
        return self.config.stimulus.target_radius_deg / self.config.stimulus.speed_deg_s

    def describe(self, condition: Condition) -> Row:
        arc = self.config.arc(condition)
        return {
            "curvature_per_deg": arc.curvature_per_deg,
            "frames_shown": arc.sampling.shown,
            "frames_hidden": arc.sampling.hidden,
            "truth_deg": round(arc.exit_deg, 4),
        }

    def lines(self) -> list[str]:
        config = self.config
        lines = [
            f"Extrapolation: the target moves at {config.stimulus.speed_deg_s:g}°/s for "
            f"{config.extrapolation.duration_s:g} s."
        ]
        for sampling in dict.fromkeys(config.arc(c).sampling for c in config.conditions):
            rates = sorted({*COMMON_RATES_HZ, sampling.rate_hz})
            if sampling.hidden:
                fitting = ", ".join(f"{rate:g}" for rate in rates if sampling.fits(rate))
                lines.append(f"Showing {sampling} needs a display at one of: {fitting} Hz.")
        return lines

    @property
    def beyond_stage(self) -> tuple[float, ...]:
        """What a participant sees that one trial's stage and the rule do not tell."""
        return (self.config.extrapolation.start_within_deg,)

    def rule(self, condition: Condition) -> Rule:
        """The level is the tick's angle, and a yes is "the tick is above the target"."""
        own = self.config.extrapolation
        return Rule(1, own.steps_deg, -own.limit_deg, own.limit_deg)

    def start(self, rule: Rule, rng: np.random.Generator) -> float:
        """At random, so that the tick's start says nothing about the curvature."""
        most = int(self.config.extrapolation.start_within_deg / rule.step)
        return int(rng.integers(-most, most + 1)) * rule.step

    def draw(self, rng: np.random.Generator) -> Row:
        return {"rotation_deg": _within(self.config.stimulus.rotation_deg, rng)}

    def derived(self, row: Row) -> Row:
        error = row["tick_deg"] - row["truth_deg"]
        return {"tick_error_deg": error, "correct": row["above"] if error < 0 else 1 - row["above"]}

    @staticmethod
    def yes(rows: Any) -> Any:
        return 1 - rows["above"]

    def stage(self, columns: Row, level: float) -> Stage:
        own, rotation = self.config.extrapolation, columns["rotation_deg"]
        arc = self.config.arc(self.config.conditions[columns["staircase"] - 1])
        radius, half = own.occluder_radius_deg, TICK_WIDTH_DEG / 2
        edge = as_points(radius * np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 121)))
        near, far = radius - half, radius + own.tick_length_deg
        tick = np.array([[near, -half], [far, -half], [far, half], [near, half]])
        return _stage(
            self.config,
            [Flight(arc, (-own.duration_s, self._vanishing_s), rotation)],
            turned(_fixation_dot() + np.array([FIXATION_INSIDE_DEG, 0]), rotation),
            Polygon(turned(tick, rotation + level), self.config.stimulus.target_colour),
            Polygon(turned(edge, rotation), own.occluder_colour),
        )


@dataclass(frozen=True)
class Smoothness:
    config: MotionConfig

    COLUMNS: ClassVar = (
        *("standard_ms", "test_first", "rotation_1_deg", "x_1_deg", "y_1_deg"),
        *("rotation_2_deg", "x_2_deg", "y_2_deg", "extra_log10_ms", "test_ms"),
        *("chose_first", "correct"),
    )
    LEVEL: ClassVar = "extra_log10_ms"
    ANSWER: ClassVar = "chose_first"
    RESPONSES: ClassVar = {LEVEL: float, ANSWER: int}
    KEYS: ClassVar = {"first": 1, "second": 0}

    @property
    def motion_s(self) -> float:
        return 2 * self.config.smoothness.duration_s + self.config.smoothness.pause_s

    def describe(self, condition: Condition) -> Row:
        return {"standard_ms": condition.standard_ms}

    def lines(self) -> list[str]:
        own = self.config.smoothness
        return [
            f"Smoothness: two paths of {own.duration_s:g} s, each turning by {own.turn_deg:g}°."
        ]

    @property
    def beyond_stage(self) -> tuple[float, ...]:
        return (self.config.smoothness.pause_s,)

    def rule(self, condition: Condition) -> Rule:
        """The level is log10 of the test's extra smoothness in ms, and a yes is a right answer."""
        steps = self.config.smoothness.steps_log10
        room = math.log10(self.config.smoothest_ms - (condition.standard_ms or 0))
        return Rule(3, steps, 0, round(math.floor(room / steps[-1] + 1e-9) * steps[-1], 6))

    def start(self, rule: Rule, rng: np.random.Generator) -> float:
        return rule.highest

    def draw(self, rng: np.random.Generator) -> Row:
        """Each interval has its own pose, since a rounder bend passes farther from the corner."""
        row: Row = {"test_first": int(rng.integers(2))}
        for n in (1, 2):
            row[f"rotation_{n}_deg"] = _within(self.config.stimulus.rotation_deg, rng)
            row |= {f"{x}_{n}_deg": _within(self.config.smoothness.jitter_deg, rng) for x in "xy"}
        return row

    def derived(self, row: Row) -> Row:
        chose_test = row["chose_first"] if row["test_first"] else 1 - row["chose_first"]
        return {"test_ms": self.test_ms(row, row["extra_log10_ms"]), "correct": chose_test}

    @staticmethod
    def test_ms(columns: Row, level: float) -> float:
        return float(columns["standard_ms"] + 10 ** min(level, 10))

    @staticmethod
    def yes(rows: Any) -> Any:
        return rows["correct"]

    def stage(self, columns: Row, level: float) -> Stage:
        pair = [columns["standard_ms"], self.test_ms(columns, level)]
        half_s = self.config.smoothness.duration_s / 2
        flights = [
            Flight(
                self.config.bend(ms),
                (-half_s, half_s),
                columns[f"rotation_{n}_deg"],
                (columns[f"x_{n}_deg"], columns[f"y_{n}_deg"]),
            )
            for n, ms in enumerate(pair[::-1] if columns["test_first"] else pair, start=1)
        ]
        return _stage(self.config, flights, _fixation_dot())


def judgement_of(config: MotionConfig) -> Extrapolation | Smoothness:
    return Extrapolation(config) if config.judgement == "extrapolation" else Smoothness(config)


def _stage(config: MotionConfig, flights: list[Flight], fixation: Points, *props: Polygon) -> Stage:
    look = config.stimulus
    target = 2 * look.target_radius_deg, look.target_colour
    return Stage(flights, *target, props, fixation, look.fixation_colour, look.cue_colour)


def _within(most: float, rng: np.random.Generator) -> float:
    return round(rng.uniform(-most, most), 3)


def _fixation_dot() -> Points:
    return as_points(FIXATION_RADIUS_DEG * np.exp(2j * np.pi * np.arange(24) / 24))
