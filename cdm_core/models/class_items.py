"""Items of latent class models: free in every class, or anchored to a class of their own."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit, softmax

from cdm_core.arrays import Floats, Ints, normalised
from cdm_core.models.items import Categories, ItemModel, StanDraws, StanValues
from cdm_core.models.priors import Prior

_NO_ANCHORS = {"anchored": 0, "own": [], "other": [], "anchor": [], "own_shapes": [], "other_shapes": []}


class ClassItems(ItemModel):
    """Every item has a level in every class, with a Dirichlet prior on its categories."""

    def __init__(self, classes: Sequence[str], categories: Categories, prior: Prior) -> None:
        self.prior = prior
        sizes = np.array([len(answers) for answers in categories])
        self.level = np.arange(len(sizes) * len(classes)).reshape(len(sizes), -1).T
        self.level_item = np.arange(len(sizes)).repeat(len(classes))
        self.possible = np.arange(sizes.max()) < sizes[self.level_item, None]
        self.order = np.empty((0, 2), dtype=int)
        self.n_free = int(self.possible[:, 1:].sum())
        self._label_by_class(classes, categories)

    def prior_counts(self) -> Floats:
        return self.possible * min(self.prior.answer_concentration, 0.5)

    def draw(self, rng: np.random.Generator) -> Floats:
        return normalised(rng.gamma(self.prior.answer_concentration * self.possible))

    def with_quality(self, guess: Floats, slip: Floats, rng: np.random.Generator) -> Floats:
        """Each class favours a random answer to each item, and departs from it by guessing or slipping."""
        sizes = self.possible.sum(axis=1)
        favourite = rng.integers(sizes)
        departs = np.where(favourite == 0, guess[self.level_item], slip[self.level_item])
        probabilities = self.possible * (departs / (sizes - 1))[:, None]
        probabilities[np.arange(len(sizes)), favourite] = 1 - departs
        return probabilities

    def stan_data(self, counts: Floats) -> StanValues:
        return _NO_ANCHORS | {
            "n_cells": self.n_free,
            "level_start": np.r_[0, self.possible[:, 1:].sum(axis=1).cumsum()] + 1,
            "answer_concentration": self.prior.answer_concentration,
        }

    def stan_start(self, probabilities: Floats, rng: np.random.Generator) -> StanValues:
        log_p = np.log(np.maximum(probabilities, 1e-3))
        return {"free_logit": (log_p[:, 1:] - log_p[:, :1])[self.possible[:, 1:]]}

    def from_stan(self, draws: StanDraws) -> Floats:
        log_odds = np.full((len(draws["free_logit"]), *self.possible.shape), -np.inf)
        log_odds[..., 0] = 0
        log_odds[..., 1:][:, self.possible[:, 1:]] = draws["free_logit"]
        return softmax(log_odds, axis=-1)


class AnchoredItems(ClassItems):
    """Each item is likeliest in its own class. In any other it has a fraction of that probability."""

    def __init__(self, classes: Sequence[str], categories: Categories, prior: Prior, own_class: Ints) -> None:
        super().__init__(classes, categories, prior)
        self._own = self.level[own_class, np.arange(len(own_class))]
        self._other = np.setdiff1d(self.level, self._own)
        self._anchor = self._own[self.level_item[self._other]]
        self.order = np.column_stack([self._other, self._anchor])
        self.height = np.isin(np.arange(self.level.size), self._own).astype(float)

    with_quality = ItemModel.with_quality

    def draw(self, rng: np.random.Generator) -> Floats:
        own, other = self.prior.own_class, self.prior.other_classes
        positive = np.empty(self.level.size)
        positive[self._own] = rng.beta(own.a, own.b, len(self._own))
        positive[self._other] = rng.beta(other.a, other.b, len(self._other)) * positive[self._anchor]
        return np.column_stack([1 - positive, positive])

    def stan_data(self, counts: Floats) -> StanValues:
        own, other = self.prior.own_class, self.prior.other_classes
        return super().stan_data(counts) | {
            "anchored": 1,
            "own": self._own + 1,
            "other": self._other + 1,
            "anchor": self._anchor + 1,
            "own_shapes": [own.a, own.b],
            "other_shapes": [other.a, other.b],
        }

    def stan_start(self, probabilities: Floats, rng: np.random.Generator) -> StanValues:
        free = probabilities[:, 1].copy()
        free[self._other] /= free[self._anchor]
        return {"free_logit": logit(np.clip(free, 0.01, 0.97))}

    def from_stan(self, draws: StanDraws) -> Floats:
        return np.stack([-np.expm1(draws["log_positive"]), np.exp(draws["log_positive"])], axis=-1)
