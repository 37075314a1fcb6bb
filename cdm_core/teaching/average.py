"""A fitted model at its average parameter values, for explaining verdicts. The verdicts use every draw."""

from collections.abc import Iterator

import numpy as np

from cdm_core.arrays import Floats, Ints, chunks
from cdm_core.engine.fit import Fit
from cdm_core.models.mixture import Patterns

_CELLS_AT_ONCE = 2**21


class AverageModel:
    def __init__(self, fit: Fit) -> None:
        space, shares = fit.model.space, fit.draws.shares.mean(axis=0)
        self._model = fit.model
        self._probabilities = np.clip(fit.draws.probabilities.mean(axis=0), 1e-6, 1 - 1e-6)
        self._shares = space.by_class(shares)
        self.right: Floats = self._probabilities[fit.model.items.level, 1]  # classes by questions
        self.has: Floats = space.members @ (space.within_class(shares)[:, None] * space.traits)  # classes by skills

    def posteriors(self, answers: Ints) -> Iterator[Floats]:
        """Students by classes, a block of students at a time."""
        for rows in chunks(len(answers), _CELLS_AT_ONCE // max(self.right.shape)):
            patterns = Patterns.of(answers[rows])
            mixture = self._model.mixture(patterns)
            posterior, _ = mixture.posterior(self._probabilities[None], self._shares[None])
            yield posterior[:, 0].T[patterns.of_student]

    def mastery(self, answers: Ints, skill: int) -> Floats:
        chances = np.concatenate([block @ self.has[:, skill] for block in self.posteriors(answers)])
        return np.clip(chances, 1e-12, 1 - 1e-12)
