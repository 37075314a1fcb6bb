"""The answers that a prior leads one to expect, beside the answers that were given.

An answer counts as positive unless it is its item's first category: for a quiz, when it is right.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from cdm_core.analysis.prior_shapes import share_draws
from cdm_core.arrays import Bools, Floats, Ints, chunks
from cdm_core.data.responses import MISSING
from cdm_core.datasets import Dataset
from cdm_core.models.assemble import assemble
from cdm_core.models.items import from_log_odds
from cdm_core.models.membership import MixedMembership
from cdm_core.models.model import Draws, Model
from cdm_core.models.monotone import MonotoneItems
from cdm_core.models.spec import ModelSpec

_MOST_STUDENTS = 200
_CELLS_AT_ONCE = 2**20
_MOST_SCORE_BINS = 40


@dataclass(frozen=True, eq=False)
class Predictive:
    """Both tables have `observed`, and what the prior `expected`, with the range of 90% of simulated classes."""

    scores: pd.DataFrame  # the share of students with each total `score`
    items: pd.DataFrame  # the share of positive answers to each `item`


def model_of(dataset: Dataset, spec: ModelSpec) -> Model:
    return assemble(spec, dataset.responses.items, dataset.responses.categories, dataset.qmatrix)


def _has_guess_and_slip_only(model: Model) -> bool:
    items = model.items
    return isinstance(items, MonotoneItems) and len(items.possible) == 2 * items.n_items and not items.prior.effects


def prior_draws(model: Model, shares: Floats, rng: np.random.Generator) -> Draws:
    """Item parameters from the prior, to go with each row of `shares`."""
    items = model.items
    if not _has_guess_and_slip_only(model):
        return Draws(np.array([items.draw(rng) for _ in shares]), shares)
    assert isinstance(items, MonotoneItems)
    guess, slip = items.guess_slip_prior.draw(len(shares), rng)
    log_odds = np.empty((len(shares), len(items.possible)))
    log_odds[:, items.bottom], log_odds[:, items.top] = logit(guess), -logit(slip)
    return Draws(from_log_odds(log_odds), shares)


def simulated_classes(model: Model, draws: Draws, answered: Bools, rng: np.random.Generator) -> Iterator[Bools]:
    """Positive answers, in blocks of draws by students by items. Every class leaves the same cells empty."""
    for some in chunks(len(draws), _CELLS_AT_ONCE // answered.size):
        positive, shares = 1 - draws.probabilities[some, :, 0].astype(np.float32), draws.shares[some]
        if isinstance(model, MixedMembership):
            memberships, _ = model.draw_people(shares[0], len(shares) * len(answered), rng)
            chance = memberships.reshape(len(shares), len(answered), -1) @ positive[:, model.items.level]
        else:
            counts = rng.multinomial(len(answered), shares)
            classes = np.tile(model.space.class_of, len(shares)).repeat(counts.ravel()).reshape(len(shares), -1)
            chance = positive[np.arange(len(shares))[:, None, None], model.items.level[rng.permuted(classes, axis=1)]]
        yield (rng.random(chance.shape, dtype=np.float32) < chance) & answered


def _share_of(count: Ints, total: Ints) -> Floats:
    return count / np.where(total > 0, total, np.nan)


def prior_predictive(dataset: Dataset, spec: ModelSpec, shares: Floats | None = None) -> Predictive:
    """Quick enough to follow a slider, and steady: it always uses the same random numbers.

    `shares`, from `share_draws`, saves drawing them again when only the items' priors have changed.
    """
    model, rng = model_of(dataset, spec), np.random.default_rng(0)
    shares = share_draws(model) if shares is None else shares
    n_items, given = len(model.item_names), dataset.responses.answers
    answered = dataset.responses.some_present(_MOST_STUDENTS, rng) != MISSING
    affordable = 200 if _has_guess_and_slip_only(model) else 40 if spec.prior.effects else 100
    count = min(affordable, max(20, 2 * _CELLS_AT_ONCE // answered.size))
    draws = prior_draws(model, shares[:count], rng)
    positive = np.concatenate(list(simulated_classes(model, draws, answered, rng)))

    width = -(-(n_items + 1) // _MOST_SCORE_BINS)
    starts = np.arange(0, n_items + 1, width)

    def by_score(totals: Ints) -> Floats:
        return np.bincount(totals // width, minlength=len(starts)) / len(totals)

    present = given[dataset.responses.present]
    scores = _beside(by_score((present > 0).sum(axis=1)), np.array([by_score(row) for row in positive.sum(axis=2)]))
    items = _beside(
        _share_of((given > 0).sum(axis=0), (given != MISSING).sum(axis=0)),
        _share_of(positive.sum(axis=1), answered.sum(axis=0)),
    )
    return Predictive(
        pd.DataFrame({"score": starts}).join(scores), pd.DataFrame({"item": model.item_names}).join(items)
    )


def _beside(observed: Floats, simulated: Floats) -> pd.DataFrame:
    lower, upper = np.quantile(simulated, [0.05, 0.95], axis=0)
    return pd.DataFrame({"observed": observed, "expected": simulated.mean(axis=0), "lower": lower, "upper": upper})
