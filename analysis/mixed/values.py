"""A measure as arrays: each system's value on each stimulus, and what each participant adds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Values:
    means: np.ndarray  # [system, stimulus]; NaN where there is none
    # [system, participant, stimulus], summing to 0 over participants. It holds only the first
    # systems: those whose values depend on who took part.
    deviations: np.ndarray
    answered: np.ndarray  # [participant, stimulus]
    condition: np.ndarray  # [stimulus]: its place in the design's conditions
    shape: np.ndarray  # [stimulus]: equal for stimuli that show the same shape
    participant_df: float | None = None  # for each contrast, if they are in groups
    closed_form: bool = False  # see `reml.fit`

    def on(self, stimuli: np.ndarray) -> "Values":
        """These stimuli alone, and the participants who answered any of them."""
        present = self.answered[:, stimuli].any(axis=1)
        return Values(
            self.means[:, stimuli],
            self.deviations[..., stimuli][:, present],
            self.answered[:, stimuli][present],
            self.condition[stimuli],
            self.shape[stimuli],
            self.participant_df,
            self.closed_form,
        )
