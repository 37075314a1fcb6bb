"""How common each profile is: free shares, independent skills, or one ability behind all skills."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, logit, softmax

from cdm_core.arrays import Floats, normalised
from cdm_core.models.items import StanDraws, StanValues
from cdm_core.models.priors import Prior
from cdm_core.models.profiles import ProfileSpace

_ABILITIES = np.linspace(-3.5, 3.5, 15)
_FLATTEST_SLOPE, _STEEPEST_SLOPE = 0.001, 12


class Structure(ABC):
    """Gives the profile shares. Under EM its state is a vector of values between 0 and 1."""

    space: ProfileSpace
    n_free: int

    @abstractmethod
    def random_state(self, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def shares(self, state: Floats) -> Floats: ...

    @abstractmethod
    def class_shares(self, state: Floats) -> Floats:
        """For one state, or for a row of each."""

    @abstractmethod
    def maximise(self, class_counts: Floats, previous: Floats) -> Floats:
        """The M step, likewise."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Floats:
        """Profile shares drawn from the prior."""

    @abstractmethod
    def stan_data(self) -> StanValues: ...

    @abstractmethod
    def stan_profiles(self) -> StanValues:
        """The list of profiles, where Stan needs one to find the shares of the classes."""

    @abstractmethod
    def stan_start(self, state: Floats, n_people: int) -> StanValues: ...

    @abstractmethod
    def from_stan(self, draws: StanDraws, rng: np.random.Generator) -> Floats:
        """Profile shares for each draw."""

    @abstractmethod
    def hyperparameters(self, draws: StanDraws) -> dict[str, Floats]: ...


class SkillShares(Structure):
    """Skills are independent: outright, or given one normally distributed ability. Twin of skills.stan."""

    def __init__(self, space: ProfileSpace, prior: Prior, has_ability: bool) -> None:
        self.space, self.prior, self.has_ability = space, prior, has_ability
        self.n_skills = space.traits.shape[1]
        self.n_free = self.n_skills + has_ability
        self._nodes = _ABILITIES if has_ability else np.zeros(1)
        self._node_weights = softmax(-0.5 * self._nodes**2)
        self._n_held = space.traits.sum(axis=1).astype(int)
        self._traits_and_n_held = np.vstack([space.traits.T, np.arange(self.n_skills + 1)[:, None] == self._n_held])

    def _log_joint_by_n_held(self, easiness: Floats, slope: Floats) -> Floats:
        """Draws by number of skills held by abilities. A profile's own easinesses are still to be added."""
        pull = slope[:, None] * self._nodes
        log_none = -np.logaddexp(0, easiness[:, :, None] + pull[:, None]).sum(axis=1)
        return np.arange(self.n_skills + 1)[:, None] * pull[:, None] + (log_none + np.log(self._node_weights))[:, None]

    def shares_at(self, easiness: Floats, slope: Floats) -> Floats:
        """Profile shares for each row of `easiness`, renormalised over the profiles that are allowed."""
        by_n_held = np.logaddexp.reduce(self._log_joint_by_n_held(easiness, slope), axis=2)
        # One product and no temporary, because the draws of 32,768 shares are large.
        shares = np.hstack([easiness, by_n_held]) @ self._traits_and_n_held
        shares -= shares.max(axis=1, keepdims=True)
        np.exp(shares, out=shares)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def _unpack(self, state: Floats) -> tuple[Floats, Floats]:
        """A row of easinesses and a slope for each state."""
        inside = np.atleast_2d(np.clip(state, 1e-12, 1 - 1e-12))
        return logit(inside[:, : self.n_skills]), _STEEPEST_SLOPE * inside[:, self.n_skills :].sum(axis=1)

    def random_state(self, rng: np.random.Generator) -> Floats:
        slope = rng.uniform(1, 2.5, int(self.has_ability))
        return np.r_[rng.uniform(0.25, 0.75, self.n_skills), slope / _STEEPEST_SLOPE]

    def shares(self, state: Floats) -> Floats:
        return self.shares_at(*self._unpack(state))[0]

    def class_shares(self, state: Floats) -> Floats:
        return self.space.by_class(self.shares_at(*self._unpack(state))).reshape(*state.shape[:-1], -1)

    def maximise(self, class_counts: Floats, previous: Floats) -> Floats:
        return np.vectorize(self._maximise_one, signature="(c),(s)->(s)")(class_counts, previous)

    def _maximise_one(self, class_counts: Floats, previous: Floats) -> Floats:
        counts = class_counts[self.space.class_of] * self.space.within_class(self.shares(previous))
        with_skill = counts @ self.space.traits
        if not self.has_ability:
            return with_skill / counts.sum()
        # One damped Newton step of the logistic regression of skills on the expected abilities.
        easiness, slope = self._unpack(previous)
        by_n_held = np.bincount(self._n_held, counts, self.n_skills + 1)
        people = by_n_held[:, None] * softmax(self._log_joint_by_n_held(easiness, slope)[0], axis=1)
        rate = expit(easiness.T + slope * self._nodes)
        expected = people.sum(axis=0) * rate
        surplus = np.arange(self.n_skills + 1) @ people - expected.sum(axis=0)
        gradient = np.r_[with_skill - expected.sum(axis=1), surplus @ self._nodes]
        variance = expected * (1 - rate)
        information = np.diag(np.r_[variance.sum(axis=1), (variance @ self._nodes**2).sum()] + 1e-9)
        information[-1, :-1] = information[:-1, -1] = variance @ self._nodes
        # The slope may stop at a bound, so the easinesses are solved for the move that it really makes.
        rise = np.clip(slope + np.linalg.solve(information, gradient)[-1], _FLATTEST_SLOPE, _STEEPEST_SLOPE) - slope
        move = np.r_[(gradient - information[-1] * rise)[:-1] / information.diagonal()[:-1], rise]
        move /= max(1, np.abs(move).max())
        return np.r_[expit(easiness[0] + move[:-1]), (slope + move[-1]) / _STEEPEST_SLOPE]

    def draw(self, rng: np.random.Generator) -> Floats:
        ability, rate = self.prior.ability, self.prior.skill_rate
        if self.has_ability:
            easiness = rng.normal(rng.normal(0, ability.level_sd), ability.skill_sd, (1, self.n_skills))
        else:
            easiness = logit(rng.beta(rate.a, rate.b, (1, self.n_skills)))
        return self.shares_at(easiness, rng.lognormal(ability.log_slope.mean, ability.log_slope.sd, 1))[0]

    def stan_data(self) -> StanValues:
        return _unused_structure(self.prior) | {
            "n_skills": self.n_skills,
            "n_nodes": len(self._nodes),
            "node": self._nodes,
            "node_weight": self._node_weights,
        }

    def stan_profiles(self) -> StanValues:
        return {
            "n_profiles": len(self.space.traits),
            "profiles": self.space.traits.astype(np.int8),
            "profile_by_class": self.space.members.indices + 1,
            "class_start": self.space.members.indptr + 1,
        }

    def stan_start(self, state: Floats, n_people: int) -> StanValues:
        easiness = np.clip(self._unpack(state)[0][0], -4, 4)
        slope = np.clip(_STEEPEST_SLOPE * state[self.n_skills :], 0.5, 5)
        return {"easiness": easiness, "log_slope": np.log(slope), "share_root": []}

    def from_stan(self, draws: StanDraws, rng: np.random.Generator) -> Floats:
        slope = np.exp(draws["log_slope"][:, 0]) if self.has_ability else np.zeros(len(draws["easiness"]))
        return self.shares_at(draws["easiness"], slope)

    def easiness_and_slope(self, shares: Floats, hyperparameters: dict[str, Floats]) -> Floats:
        """A row for each draw of a Bayesian fit, from which `shares_at` gives its shares again."""
        if self.has_ability:
            return np.column_stack([hyperparameters[name] for name in self._names])
        log_odds = np.log(shares @ self.space.traits) - np.log(shares @ (1 - self.space.traits))
        return np.column_stack([log_odds, np.zeros(len(shares))])

    @property
    def _names(self) -> list[str]:
        return [*(f"easiness of skill {k + 1}" for k in range(self.n_skills)), "ability slope"]

    def hyperparameters(self, draws: StanDraws) -> dict[str, Floats]:
        if not self.has_ability:
            return {}
        return dict(zip(self._names, [*draws["easiness"].T, np.exp(draws["log_slope"][:, 0])], strict=True))


class FreeShares(Structure):
    """A Dirichlet prior on the profiles, optionally tilted towards the shares that `centre` gives.

    A class's weight is its share under the centre times a Gamma variable of mean one, whose shape is the sum of
    its profiles' concentrations. With equal shares as the centre, that is the plain Dirichlet prior. The split
    within a class is a Dirichlet draw that the answers say nothing about, so Stan leaves it out.
    """

    def __init__(self, space: ProfileSpace, prior: Prior, centre: SkillShares | None = None) -> None:
        self.space, self.prior, self.centre = space, prior, centre
        self._by_profile = np.broadcast_to(prior.concentration, len(space.traits)).astype(float)
        self.concentration = space.by_class(self._by_profile)
        self.n_free = len(self.concentration) - 1

    def random_state(self, rng: np.random.Generator) -> Floats:
        return rng.dirichlet(3.0 * self.space.class_sizes)

    def shares(self, state: Floats) -> Floats:
        return normalised((state / self.space.class_sizes)[self.space.class_of])

    def class_shares(self, state: Floats) -> Floats:
        return normalised(state)

    def maximise(self, class_counts: Floats, previous: Floats) -> Floats:
        return normalised(class_counts)

    def _split(self, class_shares: Floats, centre: Floats, rng: np.random.Generator) -> Floats:
        class_of = self.space.class_of
        shape = self.concentration[class_of] * self.space.within_class(centre)
        parts = rng.gamma(shape, size=(*class_shares.shape[:-1], len(class_of)))
        return class_shares[..., class_of] * self.space.within_class(parts)

    def draw(self, rng: np.random.Generator) -> Floats:
        centre = self.centre.draw(rng) if self.centre else self._by_profile
        scatter = np.maximum(rng.gamma(self.concentration), 1e-300) / self.concentration
        return self._split(normalised(self.space.by_class(centre) * scatter), centre, rng)

    def stan_data(self) -> StanValues:
        centre = self.centre.stan_data() if self.centre else _unused_structure(self.prior)
        return centre | {"scattered": 1, "concentration": self.concentration}

    def stan_profiles(self) -> StanValues:
        none = {"n_profiles": 0, "profiles": [], "profile_by_class": [], "class_start": []}
        return self.centre.stan_profiles() if self.centre else none

    def stan_start(self, state: Floats, n_people: int) -> StanValues:
        root = np.sqrt(n_people * state + 0.5 * self.concentration)
        start: StanValues = {"easiness": [], "log_slope": [], "share_root": root + np.log(-np.expm1(-root))}
        if self.centre:
            start["easiness"] = logit(np.clip(self.shares(state) @ self.space.traits, 0.05, 0.95))
            start["log_slope"] = [self.prior.ability.log_slope.mean]
        return start

    def from_stan(self, draws: StanDraws, rng: np.random.Generator) -> Floats:
        centre = self.centre.from_stan(draws, rng) if self.centre else self._by_profile
        return self._split(softmax(draws["log_share"], axis=1), centre, rng)

    def hyperparameters(self, draws: StanDraws) -> dict[str, Floats]:
        return self.centre.hyperparameters(draws) if self.centre else {}


def _unused_structure(prior: Prior) -> StanValues:
    """Stan's structure data with every part switched off."""
    return {
        **{name: [] for name in ("concentration", "node", "node_weight")},
        **dict.fromkeys(("scattered", "n_skills", "n_nodes"), 0),
        "rate_shapes": [prior.skill_rate.a, prior.skill_rate.b],
        "easiness_sd": [prior.ability.level_sd, prior.ability.skill_sd],
        "slope_prior": [prior.ability.log_slope.mean, prior.ability.log_slope.sd],
    }
