"""The config of the shape-completion task, checked as a whole: its stimuli must be possible."""

from collections import defaultdict
from collections.abc import Iterator

from amodal.conditions.completion.condition import FACTORS, JITTERS
from amodal.conditions.completion.dealer import Infeasible
from amodal.conditions.completion.design import Design, design
from amodal.conditions.completion.keys import CompletionKeys
from amodal.conditions.completion.plan import seats
from amodal.conditions.schema import Fault

MIN_DOT_PX = 0.25  # a smaller dot's ink is too faint for 256 grey levels
MIN_WAVELENGTH_PX = 3.0  # finer stripes alias
MIN_CONTRAST = 0.1


class CompletionConfig(CompletionKeys):
    @property
    def gabor_contrast(self) -> float:
        """The most that leaves the light stripes within the display's range."""
        brightest = (max(self.display.background) / 255) ** self.display.gamma
        return min(1 / brightest - 1, 1) if brightest > 0.01 else 0

    def faults(self) -> Iterator[Fault]:
        yield from self._unseen()
        if self.response.feedback and not self.procedure.practice_trials:
            yield (
                ("response", "feedback"),
                "is given in practice only; raise practice_trials, or remove it",
            )
        elif self.response.feedback and all(c.inducers for c in self.conditions):
            yield (
                ("response", "feedback"),
                "shows the true contour, and inducers have none; remove it",
            )
        try:
            study = design(self)
        except Infeasible as error:
            yield from error.faults
            return
        if problem := self.off_screen(study.reach_deg(self)):
            key = "separation_deg" if all(c.inducers for c in self.conditions) else ""
            place = ("conditions", 0, key) if key else ("stimulus", "radius_deg")
            yield place, f"does not fit: with the probe's range, {problem}"
        yield from self._uneven(study)

    def _unseen(self) -> Iterator[Fault]:
        look, styles = self.stimulus, {style for c in self.conditions for style in c.style}
        least = {"dot": MIN_DOT_PX, "probe": MIN_DOT_PX}
        if styles & {"line", "fragments"} or self.response.method in ("tangent", "draw"):
            least["line"] = MIN_DOT_PX
        if "gabors" in styles:
            least["gabor"] = MIN_WAVELENGTH_PX
            if self.gabor_contrast < MIN_CONTRAST:
                yield (
                    ("display", "background"),
                    "leaves gabors no room for contrast; write a grey like '#bababa'",
                )
        for part, least_px in least.items():
            if (px := getattr(look, f"{part}_arcmin") / 60 * self.px_per_deg) < least_px:
                yield (
                    ("stimulus", f"{part}_arcmin"),
                    f"is {px:.2f} px on this display, too small to draw; "
                    f"use at least {least_px * 60 / self.px_per_deg + 0.005:.2f}",
                )
        for part in ("dot", "probe"):
            if getattr(look, f"{part}_colour") == self.display.background:
                yield ("stimulus", f"{part}_colour"), "is the background's colour; change one"
        occluders = {kind for c in self.conditions for kind in c.occluder}
        others = {
            "background": self.display.background,
            "dots": look.dot_colour,
            "probe": look.probe_colour,
        }
        for name, colour in others.items():
            if "opaque" in occluders and colour == look.occluder_colour:
                yield ("stimulus", "occluder_colour"), f"is the colour of the {name}; change one"

    def _uneven(self, study: Design) -> Iterator[Fault]:
        between, groups = self.procedure.between, study.groups(self.procedure.between)
        if fixed := [key for key in between if key not in study.factors]:
            yield (
                ("procedure", "between"),
                f"names {fixed[0]}, which has one level; give it a list in the conditions",
            )
            return
        # A mask and a jitter may apply in only some of the groups.
        within = [key for key in FACTORS if key not in (*between, "mask", *JITTERS)]
        shown = defaultdict(set)
        for item in study.items:
            own = item.levels
            shown[item.item, *(own[key] for key in within)].add(tuple(own[key] for key in between))
        if min(map(len, shown.values())) < len(groups):
            yield (
                ("procedure", "between"),
                "would give the groups different stimuli; write the same list of its levels in "
                "every condition",
            )
        if self.procedure.order == "latin" and seats(self)[1] < 2:
            yield (
                ("procedure", "order"),
                "counterbalances blocks, and each participant has one; write blocked",
            )
