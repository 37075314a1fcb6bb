"""Mixed membership: each person has a Dirichlet-distributed share in every class.

Stan samples each person's shares. Everything else integrates them out over a fixed, even spread of blends from
the Dirichlet prior, which makes the model an ordinary mixture with one class per blend.
"""

from functools import cached_property

import numpy as np
from scipy.special import gammaincinv, softmax

from cdm_core.arrays import Floats, normalised
from cdm_core.data.responses import MISSING
from cdm_core.models.items import StanDraws, StanValues
from cdm_core.models.mixture import Expected, Mixture, Patterns
from cdm_core.models.model import Draws, Estimate, Model
from cdm_core.models.profiles import ProfileSpace


class MixedMembership(Model):
    @property
    def _concentration(self) -> Floats:
        return np.broadcast_to(self.spec.prior.concentration, len(self.trait_names)).astype(float)

    @property
    def n_parameters(self) -> int:
        return self.items.n_free

    @property
    def stan_program(self) -> str:
        return "mixed_membership"

    @property
    def _contrasts(self) -> Floats:
        from scipy.linalg import helmert  # slow to import

        return helmert(len(self.trait_names))

    @cached_property
    def mixture_space(self) -> ProfileSpace:
        from scipy.stats.qmc import Sobol  # slow to import

        n_classes = len(self.trait_names)
        quantiles = Sobol(n_classes, rng=0).random_base2(min(6 + n_classes, 12))
        blends = normalised(gammaincinv(self._concentration, quantiles) + 1e-300)
        return ProfileSpace(blends, np.arange(len(blends)))

    def mixture(self, patterns: Patterns) -> Mixture:
        level = np.arange(len(self.item_names) * len(self.mixture_space.traits)).reshape(len(self.item_names), -1)
        return Mixture(patterns, level.T, np.ones((level.size, 2), dtype=bool))

    def mixture_terms(self, probabilities: Floats, shares: Floats) -> tuple[Floats, Floats]:
        blends = self.mixture_space.traits
        blended = blends @ probabilities.reshape(len(shares), len(self.item_names), -1, 2)
        return blended.reshape(len(shares), -1, 2), np.full((len(shares), len(blends)), 1 / len(blends))

    def expected(self, mixture: Mixture, estimate: Estimate) -> Expected:
        """Credits each answer to the classes in proportion to their part in its probability."""
        blends, starts = self.mixture_space.traits, estimate.state.shape[:-1]
        blended, shares = self.mixture_terms(estimate.probabilities, np.atleast_2d(estimate.state))
        by_blend = mixture.expected(blended.reshape(*starts, -1, 2), shares)
        credit = blends.T @ (by_blend.answers / blended).reshape(-1, len(blends), 2)
        answers = estimate.probabilities * credit.reshape(estimate.probabilities.shape)
        return Expected(answers, by_blend.classes @ blends, by_blend.log_likelihood)

    def draw_people(self, shares: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        memberships = rng.dirichlet(self._concentration, count)
        return memberships, memberships

    def stan_data(self, mixture: Mixture, expected: Expected) -> StanValues:
        answers = mixture.patterns.answers[mixture.patterns.of_student]
        return self.items.stan_data(expected.answers) | {
            "n_people": len(answers),
            "n_items": len(self.item_names),
            "n_classes": len(self.trait_names),
            "sign": np.where(answers == MISSING, 0, 2 * answers - 1),
            "concentration": self._concentration,
            "contrasts": self._contrasts,
        }

    def stan_start(self, mixture: Mixture, estimate: Estimate, rng: np.random.Generator) -> StanValues:
        log_ratio = rng.normal(0, 0.5, (len(mixture.patterns.of_student), len(self.trait_names) - 1))
        return self.items.stan_start(estimate.probabilities, rng) | {"log_ratio": log_ratio}

    def from_stan(self, variables: StanDraws, chains: int, best: Estimate, rng: np.random.Generator) -> Draws:
        contrasts = self._contrasts.astype(np.float32)
        memberships = softmax(variables["log_ratio"].astype(np.float32) @ contrasts, axis=-1)
        shares = memberships.mean(axis=1, dtype=float)
        return Draws(self.items.from_stan(variables), shares, chains, memberships=memberships)
