"""The outcome of one test."""

from dataclasses import dataclass, replace

import numpy as np

LEAST_STIMULI = 2  # with fewer in a condition, nothing shows how stimuli vary
ROUNDING = 1e-9  # values that vary by less than this share of their size are constant
ALONE_IN_GROUP = "Not tested: a group has fewer than 2 participants."
THEIRS_ALONE = "the test holds for those who took part, not for people in general"


@dataclass(frozen=True)
class Result:
    """Estimates of a hypothesis's sums, and their F. With one sum, F is the square of t."""

    estimate: float = np.nan
    se: float = np.nan
    f: float = np.nan
    df: float = np.nan
    epsilon1: float = np.nan  # Box's factors for the two degrees of freedom of F
    epsilon2: float = np.nan
    note: str = ""

    def noting(self, note: str) -> "Result":
        return replace(self, note=f"{self.note} {note}".strip())
