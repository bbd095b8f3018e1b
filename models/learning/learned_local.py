"""The learner of `learned`, shown only the few dots at each end of the gap."""

from amodal.models.interface import Guess, Trained, Training
from amodal.models.learning import learned
from amodal.models.learning import library as libraries
from amodal.models.learning.features import default_end_dots
from amodal.stimuli.geometry import Points, as_complex


def complete(
    visible: Points, n_hidden: int, end_dots: int | None = None, fit: learned.Fit | None = None
) -> Guess:
    if fit:
        return learned.predict(fit, as_complex(visible))
    library, z = libraries.for_natural(as_complex(visible), n_hidden)
    ends = end_dots or default_end_dots(library.dots)
    return learned.predict(learned.natural_fit(library, z, ends), z)


def train(training: Training, end_dots: int | None = None) -> Trained:
    return learned.train(training, end_dots or default_end_dots(training.dots))
