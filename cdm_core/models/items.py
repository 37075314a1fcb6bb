"""What every item model provides, and the order-restricted M step that most of them share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from cdm_core.arrays import Bools, Floats, Ints

StanValues = dict[str, Any]
StanDraws = Mapping[str, Floats]  # each variable's first axis is the draw
Categories = Sequence[Sequence[str]]


class ItemModel(ABC):
    """Turns item parameters into answer probabilities: an array of levels by categories."""

    level: Ints  # classes by items
    possible: Bools  # levels by categories; items with fewer categories are padded
    level_item: Ints
    height: Floats  # of each level, from 0 (as if guessing) to 1 (as if only slipping)
    order: Ints  # pairs of levels whose first may not be likelier than the second
    n_free: int
    labels: pd.DataFrame  # of the reported values: `item` (a position) and `parameter`
    _reported: Ints  # their places among the flattened probabilities

    @abstractmethod
    def prior_counts(self) -> Floats:
        """Imaginary answers that stand in for the prior when EM looks for starting points."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Floats:
        """Probabilities drawn from the prior."""

    @abstractmethod
    def stan_data(self, counts: Floats) -> StanValues: ...

    @abstractmethod
    def stan_start(self, probabilities: Floats, rng: np.random.Generator) -> StanValues: ...

    @abstractmethod
    def from_stan(self, draws: StanDraws) -> Floats: ...

    def hyperparameters(self, draws: StanDraws) -> dict[str, Floats]:
        return {}

    def values(self, probabilities: Floats) -> Floats:
        """The values named in `labels`, for each draw."""
        return probabilities.reshape(len(probabilities), -1)[:, self._reported]

    def with_quality(self, guess: Floats, slip: Floats, rng: np.random.Generator) -> Floats:
        """Probabilities for items that run from these guesses up to one minus these slips."""
        bottom, top = logit(guess)[self.level_item], -logit(slip)[self.level_item]
        return from_log_odds(bottom + (top - bottom) * self.height)

    def maximise(self, counts: Floats, previous: Floats) -> Floats:
        """The M step, for one start or several. Under order restrictions it is a weighted isotonic regression."""
        total = counts.reshape(-1, *self.possible.shape) @ np.ones(self.possible.shape[1])
        rates = counts.reshape(*total.shape, -1) / total[..., None]
        lower, upper = self.order.T
        starts, broken = np.nonzero(rates[:, lower, 1] > rates[:, upper, 1])
        for start, item in set(zip(starts, self.level_item[lower[broken]], strict=True)):
            levels = np.flatnonzero(self.level_item == item)
            pairs = self.order[self.level_item[lower] == item] - levels[0]
            positive = _isotonic(rates[start, levels, 1], total[start, levels], pairs)
            rates[start, levels] = np.column_stack([1 - positive, positive])
        return rates.reshape(counts.shape)

    def _label_by_class(self, class_names: Sequence[str], categories: Categories) -> None:
        """Reports each item's probabilities in each class: of the second category if it has only two."""
        rows, places = [], []
        for item, answers in enumerate(categories):
            shown = [1] if len(answers) == 2 else range(len(answers))
            for level, name in zip(self.level[:, item], class_names, strict=True):
                for category in shown:
                    parameter = name if len(answers) == 2 else f"{name}: {answers[category]}"
                    rows.append((item, parameter, name, answers[category]))
                    places.append(level * self.possible.shape[1] + category)
        self.labels = pd.DataFrame(rows, columns=["item", "parameter", "class", "answer"])
        self._reported = np.array(places)


def _isotonic(rates: Floats, weights: Floats, pairs: Ints) -> Floats:
    from scipy.optimize import nnls  # slow to import, and often not needed

    rises = np.eye(len(rates))[pairs[:, 1]] - np.eye(len(rates))[pairs[:, 0]]
    root = np.sqrt(np.maximum(weights, 1e-6 * weights.max()))
    multipliers, _ = nnls(rises.T / root[:, None], -root * rates, maxiter=100 * len(pairs))  # the dual problem
    return np.clip(rates + rises.T @ multipliers / root**2, 1e-12, 1 - 1e-12)


def from_log_odds(log_odds: Floats) -> Floats:
    return np.stack([expit(-log_odds), expit(log_odds)], axis=-1)


def to_log_odds(probabilities: Floats) -> Floats:
    return np.log(probabilities[..., 1]) - np.log(probabilities[..., 0])
