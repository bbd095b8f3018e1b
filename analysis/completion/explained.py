"""How much of a cohort's settings each fitted model explains, as a share of what could be.

What could be explained is the variance that different participants share on a stimulus. No model
can predict the rest, which is each person's noise and what only they see.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from amodal.analysis.completion.fitting import Fit
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.settings import FOLDS, Settings
from amodal.analysis.mixed.clustered import Estimate

# Of the variance. The probe's limits bend a reliance on the screen's centre, and so leave a trace.
_LEAST_AGREEMENT = 0.01


def together(settings: Settings, columns: Sequence[np.ndarray]) -> np.ndarray:
    """As `Fit.saved`, for the best mixture of these [fold, row] predictions with weights ≥ 0."""
    held_out = np.zeros(len(settings.y))
    for fold in range(FOLDS if columns else 0):
        x, out = np.array([column[fold] for column in columns]).T, settings.fold == fold
        held_out[out] = x[out] @ nnls(x[~out], settings.y[~out])[0]
    return held_out * (2 * settings.y - held_out)


@dataclass(frozen=True, eq=False)
class Explained:
    settings: Settings
    fits: dict[str, Fit]
    alpha: float = ALPHA

    @cached_property
    def explaining(self) -> list[str]:
        """The models that explain anything, the best first."""
        if not self.settings.enough:
            return []
        names = [name for name, fit in self.fits.items() if fit.p < self.alpha / len(self.fits)]
        return sorted(names, key=lambda name: -self.fits[name].saved.sum())

    def columns(self, without: str = "") -> list[np.ndarray]:
        """For `together`. A model that the baseline leaves nothing of is of no use there."""
        return [
            f.by_fold[0] for name, f in self.fits.items() if name != without and f.held_out.any()
        ]

    @cached_property
    def _shared(self) -> np.ndarray:
        """Each row's part in the covariance of participants."""
        settings = self.settings
        known = np.isfinite(settings.others)
        products = np.where(known, settings.y * settings.others, 0) / max(known.mean(), 1e-9)
        # Each participant has starts of their own, so a product has lost twice to those.
        products /= max(1 - len(settings.baseline) / (settings.free * len(known) + 1), 0.5)
        # A row is also in the others' products, so its departure from them counts twice.
        mean = np.bincount(settings.item, products) / np.maximum(np.bincount(settings.item), 1)
        return 2 * products - mean[settings.item]

    @cached_property
    def agree(self) -> bool:
        """Whether participants reliably agree on anything beyond the baseline."""
        settings = self.settings
        excess = settings.by_shape.total(self._shared - _LEAST_AGREEMENT * settings.y**2)
        return settings.enough and bool(excess.p_above < self.alpha)

    @property
    def follow_shapes(self) -> bool:
        return self.agree or bool(self.explaining)

    def share(self, saved: np.ndarray) -> Estimate:
        """Without agreement to go by, as with one participant, it is of all the variance."""
        ceiling = self._shared if self.agree else self.settings.y**2
        return self.settings.clusters.ratio(saved, ceiling)

    def table(self) -> pd.DataFrame:
        """One row a model, the best first. Where nothing is to be explained, every share is 0."""
        rows = []
        for name, fit in self.fits.items():
            numbers = [0 if self.settings.enough else np.nan, np.nan, np.nan]
            if self.follow_shapes:
                share = self.share(fit.saved)
                numbers = [share.value, *share.interval]
            rows.append((name, *np.round(numbers, 9) + 0.0, int(name in self.explaining)))
        columns = ["model", "share", "share_low", "share_high", "explains"]
        table = pd.DataFrame(rows, columns=columns)
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    def lead(self, name: str) -> tuple[Estimate, float]:
        """The best model's share less this one's, and its p, Bonferroni-adjusted over all pairs."""
        lead = self.share(self.fits[self.explaining[0]].saved - self.fits[name].saved)
        return lead, min(lead.p * len(self.fits) * (len(self.fits) - 1) / 2, 1)

    def rivals(self) -> pd.DataFrame:
        """The best model's `lead` over each other."""
        rows = []
        for name in self.fits if self.explaining else ():
            if name != (best := self.explaining[0]):
                lead, adjusted = self.lead(name)
                rows.append((best, name, lead.value, *lead.interval, adjusted))
        columns = ["first", "second", "difference", "low", "high", "p_adjusted"]
        return pd.DataFrame(rows, columns=columns).sort_values("difference", ignore_index=True)

    @cached_property
    def parts(self) -> dict[str, Estimate]:
        """Of the best model's share, its `own` and what is `common` to the others too.

        `unexplained` is what it leaves, if there is a ceiling to measure that by.
        """
        best = self.fits[self.explaining[0]].saved
        own = together(self.settings, self.columns())
        own -= together(self.settings, self.columns(without=self.explaining[0]))
        parts = {"own": self.share(own), "common": self.share(best - own)}
        return parts | ({"unexplained": self.share(self._shared - best)} if self.agree else {})

    @cached_property
    def fitted(self) -> list[tuple]:
        """Rows of model, setting, value, low and high. Only a model that explains has values."""
        rows: list[tuple] = []
        for name, fit in self.fits.items():
            if name in self.explaining:
                rows += [(name, *row) for row in fit.values()]
            else:
                names = [*fit.candidates.sweep.values, "gain"]
                rows += [(name, setting, np.nan, np.nan, np.nan) for setting in names]
        return rows
