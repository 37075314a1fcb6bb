"""The item models of cognitive diagnosis: DINA, DINO, the additive logit model and the LCDM."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from cdm_core import limits
from cdm_core.arrays import Floats, Ints
from cdm_core.data.qmatrix import QMatrix
from cdm_core.models import ladders
from cdm_core.models.guess_slip import draw_until
from cdm_core.models.items import from_log_odds, to_log_odds
from cdm_core.models.monotone import MonotoneItems
from cdm_core.models.priors import Prior


class SkillItems(MonotoneItems):
    """Reports each item's guess (with none of its skills) and slip (with all of them)."""

    def __init__(self, qmatrix: QMatrix, step: Ints, prior: Prior) -> None:
        self.qmatrix = qmatrix
        self._skill_counts = qmatrix.needs.sum(axis=1).tolist()
        super().__init__(qmatrix.items, [self._ladder(count) for count in self._skill_counts], step, prior)
        items = np.arange(self.n_items)
        self.labels = pd.DataFrame({"item": items.repeat(2), "parameter": ["guess", "slip"] * len(items)})
        self._reported = np.column_stack([2 * self.bottom + 1, 2 * self.top]).ravel()

    @staticmethod
    def _ladder(n_skills: int) -> ladders.Ladder:
        return ladders.chain(2)

    @staticmethod
    @abstractmethod
    def steps(profiles: Floats, qmatrix: QMatrix) -> Ints:
        """Profiles by items: the level of each item's ladder on which each profile stands."""


class DinaItems(SkillItems):
    @staticmethod
    def steps(profiles: Floats, qmatrix: QMatrix) -> Ints:
        return ~((profiles == 0) @ qmatrix.needs.T) * np.uint8(1)


class DinoItems(SkillItems):
    @staticmethod
    def steps(profiles: Floats, qmatrix: QMatrix) -> Ints:
        return ((profiles == 1) @ qmatrix.needs.T) * np.uint8(1)


class LcdmItems(SkillItems):
    """Also reports an intercept, main effects and interactions on the logit scale."""

    _ladder = staticmethod(ladders.lattice)
    _highest_order = limits.MAX_SKILLS

    def __init__(self, qmatrix: QMatrix, step: Ints, prior: Prior) -> None:
        super().__init__(qmatrix, step, prior)
        rows, blocks = [], []
        for item, needs in enumerate(qmatrix.needs):
            skills, members = np.array(qmatrix.skills)[needs], ladders.subsets(needs.sum())
            kept = self._effect_subsets(len(skills))
            rows += [(item, _effect_name(skills[members[s] == 1]), members[s].sum()) for s in kept]
            blocks.append(sparse.coo_array(ladders.effects_of_levels(len(skills))[kept]))
        effects = pd.DataFrame(rows, columns=["item", "parameter", "order"])
        self._effect_order = effects.pop("order").to_numpy()
        self._to_effects = sparse.block_diag(blocks, format="csr")
        self.labels = pd.concat([self.labels, effects], ignore_index=True)

    @staticmethod
    def steps(profiles: Floats, qmatrix: QMatrix) -> Ints:
        most = qmatrix.needs.sum(axis=1).argmax()
        limits.refuse_above(
            limits.MAX_SKILLS_WITH_EFFECTS,
            qmatrix.needs[most].sum(),
            f"skills on the question “{qmatrix.items[most]}”",
            "Tag it with fewer, or use DINA or DINO.",
        )
        place_value = qmatrix.needs * 2 ** qmatrix.needs.cumsum(axis=1) // 2
        return profiles.astype(np.uint8) @ place_value.T.astype(np.uint8)

    def _effect_subsets(self, n_skills: int) -> Ints:
        sizes = ladders.subsets(n_skills).sum(axis=1)
        return np.argsort(sizes, kind="stable")[: (sizes <= self._highest_order).sum()]

    def values(self, probabilities: Floats) -> Floats:
        return np.hstack([super().values(probabilities), to_log_odds(probabilities) @ self._to_effects.T])

    def _effects_with_priors(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        order = self._effect_order if self.prior.effects else np.zeros_like(self._effect_order)
        return self._to_effects[order == 1], self._to_effects[order > 1]

    def draw(self, rng: np.random.Generator) -> Floats:
        if not self.prior.effects:
            return super().draw(rng)
        return from_log_odds(np.concatenate([self._draw_effects(n, rng) for n in self._skill_counts]))

    def _draw_effects(self, n_skills: int, rng: np.random.Generator) -> Floats:
        """One item's log-odds under the priors on effects, restricted to be monotone."""
        kept = self._effect_subsets(n_skills)
        order = ladders.subsets(n_skills).sum(axis=1)[kept]
        design = np.linalg.inv(ladders.effects_of_levels(n_skills))[:, kept]
        normals = np.array([[normal.mean, normal.sd] for _, normal in self.prior.effects or ()])
        lower, upper = np.array(ladders.lattice(n_skills).order).T

        def draw(rows: Ints) -> Floats:
            effects = rng.normal(*normals[np.minimum(order, 2)].T)
            return (design @ np.where(order == 1, np.exp(effects), effects))[None]

        return draw_until(draw, lambda log_odds: (log_odds[:, upper] - log_odds[:, lower]).min(axis=1) >= 0, 1)[0]


class AdditiveItems(LcdmItems):
    _ladder = staticmethod(ladders.additive)
    _highest_order = 1

    @cached_property
    def _designs(self) -> list[tuple[slice, Floats]]:
        return [
            (slice(first, first + 2**n), ladders.subsets(n).astype(float))
            for first, n in zip(self.first_level, self._skill_counts, strict=True)
        ]

    def maximise(self, counts: Floats, previous: Floats) -> Floats:
        return np.vectorize(self._maximise_one, signature="(l,a),(l,a)->(l,a)")(counts, previous)

    def _maximise_one(self, counts: Floats, previous: Floats) -> Floats:
        """One damped Newton step of each item's logistic regression, with no negative main effect."""
        from scipy.optimize import nnls  # slow to import

        log_odds = to_log_odds(previous)
        total = counts.sum(axis=1)
        weight = total * np.maximum(previous.prod(axis=1), 1e-8)
        target = log_odds + (counts[:, 1] - total * previous[:, 1]) / weight
        for levels, design in self._designs:
            share = weight[levels] / weight[levels].sum()
            centred, root = design - share @ design, np.sqrt(share)
            mean = share @ target[levels]
            mains, _ = nnls(centred * root[:, None], (target[levels] - mean) * root)
            move = mean + centred @ mains - log_odds[levels]
            log_odds[levels] += move / max(1, np.abs(move).max() / 2)
        return from_log_odds(np.clip(log_odds, -200, 200))


def _effect_name(skills: np.ndarray) -> str:
    if len(skills) == 0:
        return "intercept"
    return f"{'main' if len(skills) == 1 else 'interaction'}: {' × '.join(skills)}"


SKILL_ITEMS: dict[str, type[SkillItems]] = {
    "dina": DinaItems,
    "dino": DinoItems,
    "additive": AdditiveItems,
    "lcdm": LcdmItems,
}
