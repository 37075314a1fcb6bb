"""Items whose chance of a right answer climbs a ladder from the guess to one minus the slip."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from cdm_core.arrays import Floats, Ints
from cdm_core.models.guess_slip import GuessSlipPrior
from cdm_core.models.items import Categories, ItemModel, StanDraws, StanValues, from_log_odds, to_log_odds
from cdm_core.models.ladders import Ladder, Rungs, chain
from cdm_core.models.priors import Beta, EffectPriors, PooledBeta, Prior


class MonotoneItems(ItemModel):
    def __init__(self, names: Sequence[str], ladders: Sequence[Ladder], step: Ints, prior: Prior) -> None:
        """`step[c, i]` is the level of its own ladder at which class c meets item i."""
        self.prior = prior
        self.names, self.n_items = names, len(names)
        self._rate_priors = dict(zip(("guess", "slip"), zip(*prior.by_item(names), strict=True), strict=True))
        self._pooled = {
            name: part
            for name, parts in self._rate_priors.items()
            for part in parts
            if isinstance(part, PooledBeta) and not prior.effects
        }
        sizes = [len(ladder.height) for ladder in ladders]
        self.first_level = np.cumsum([0, *sizes[:-1]])
        self.level = self.first_level + step
        self.level_item = np.repeat(np.arange(self.n_items), sizes)
        self.possible = np.ones((sum(sizes), 2), dtype=bool)
        self.height = np.concatenate([ladder.height for ladder in ladders])
        placed = zip(ladders, self.first_level, strict=True)
        self.order = np.concatenate([np.array(ladder.order) + first for ladder, first in placed])
        self.bottom, self.top = self.first_level + np.array([ladder.rung_level[:2] for ladder in ladders]).T
        self.n_free = sum(len(ladder.rung_level) for ladder in ladders)
        self._ladders = ladders

    @cached_property
    def _rungs(self) -> Rungs:
        return Rungs.of(self._ladders, self.first_level)

    def prior_counts(self) -> Floats:
        counts = np.full(self.possible.shape, 0.25)
        counts[self.bottom] = [part.shapes(np.zeros(2))[::-1] for part in self._rate_priors["guess"]]
        counts[self.top] = [part.shapes(np.zeros(2)) for part in self._rate_priors["slip"]]
        return counts

    @cached_property
    def guess_slip_prior(self) -> GuessSlipPrior:
        return GuessSlipPrior(self.prior, self.names)

    def draw(self, rng: np.random.Generator) -> Floats:
        (guess,), (slip,) = self.guess_slip_prior.draw(1, rng)
        rung = np.r_[logit(guess), -logit(slip), np.zeros(len(self._rungs.below))]
        for j, (item, below) in enumerate(zip(self._rungs.inner_item, self._rungs.below, strict=True)):
            floor = rung[below].max()
            climb = rng.beta(1, self._rungs.left[j])
            rung[2 * self.n_items + j] = floor + (rung[self.n_items + item] - floor) * climb
        return from_log_odds(self._rungs.to_levels @ rung)

    def _effects_with_priors(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Matrices from the levels' log-odds to the main effects and to the interactions."""
        none = sparse.csr_array((0, len(self.possible)))
        return none, none

    def stan_data(self, counts: Floats) -> StanValues:
        mains, interactions = (effects @ self._rungs.to_levels for effects in self._effects_with_priors())
        links = sparse.vstack([self._rungs.to_levels, mains, interactions], format="csr")
        not_guessed, guessed = counts[self.bottom].T
        slipped, not_slipped = counts[self.top].T
        lucky = (slipped + not_slipped) * (guessed + 0.5) / (guessed + not_guessed + 2)
        effects = self.prior.effects or EffectPriors()
        data: StanValues = {
            "n_inner": len(self._rungs.below),
            "most_below": self._rungs.below.shape[1],
            "inner_item": self._rungs.inner_item + 1,
            "below": self._rungs.below + 1,
            "rungs_left": np.ones_like(self._rungs.left) if self.prior.effects else self._rungs.left,
            "n_mains": mains.shape[0],
            "n_interactions": interactions.shape[0],
            "n_links": links.nnz,
            "link_weight": links.data,
            "link_rung": links.indices + 1,
            "link_start": links.indptr + 1,
            "effect_prior": [[normal.mean, normal.sd] for _, normal in effects],
        }
        for name, parts in self._rate_priors.items():
            fixed = [part if isinstance(part, Beta) and not self.prior.effects else Beta() for part in parts]
            data[f"{name}_base"] = np.array([[part.a, part.b] for part in fixed])
            data[f"{name}_pooled"] = [int(part is self._pooled.get(name)) for part in parts]
            data[f"{name}_learns"] = int(name in self._pooled)
            data[f"{name}_hyper"] = self._pooled[name].hyperparameters if name in self._pooled else []
        beyond_luck = np.maximum(not_slipped - lucky, 0.1 * not_slipped)
        return data | {
            "guess_counts": data["guess_base"] + np.column_stack([guessed, not_guessed]),
            "slip_counts": data["slip_base"] + np.column_stack([slipped, not_slipped]),
            "slip_counts_beyond_luck": data["slip_base"] + np.column_stack([slipped, beyond_luck]),
        }

    def stan_start(self, probabilities: Floats, rng: np.random.Generator) -> StanValues:
        rung = to_log_odds(probabilities)[self._rungs.level]
        guess_logit = np.clip(rung[: self.n_items], -7, 7)
        slip_fraction = probabilities[self.top, 0] / expit(-guess_logit)
        floor = rung[self._rungs.below].max(axis=1)
        room = rung[self.n_items + self._rungs.inner_item] - floor
        climb = (rung[2 * self.n_items :] - floor + 0.01) / (room + 0.02)
        return {
            **{f"{name}_pool": rng.normal(0, 0.5, 2 * (name in self._pooled)) for name in ("guess", "slip")},
            "guess_logit": guess_logit,
            "slip_logit": logit(np.clip(slip_fraction, 0.001, 0.95)),
            "climb_logit": logit(np.clip(climb, 0.05, 0.95)),
        }

    def from_stan(self, draws: StanDraws) -> Floats:
        return from_log_odds(draws["rung"] @ self._rungs.to_levels.T)

    def hyperparameters(self, draws: StanDraws) -> dict[str, Floats]:
        found = {}
        for name, pooled in self._pooled.items():
            found[f"typical {name}"], found[f"{name} pooling weight"] = pooled.mode_and_weight(draws[f"{name}_pool"])
        return found


class StageItems(MonotoneItems):
    """Ordered latent classes: every item gets likelier from each stage to the next."""

    def __init__(self, names: Sequence[str], stages: Sequence[str], categories: Categories, prior: Prior) -> None:
        step = np.tile(np.arange(len(stages))[:, None], len(categories))
        super().__init__(names, [chain(len(stages))] * len(categories), step, prior)
        self._label_by_class(stages, categories)
