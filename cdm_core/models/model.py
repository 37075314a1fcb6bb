"""A model is an item model times a structure."""

from dataclasses import dataclass, field, replace

import numpy as np

from cdm_core.arrays import Floats, Ints
from cdm_core.models import relabel
from cdm_core.models.items import ItemModel, StanDraws, StanValues
from cdm_core.models.mixture import Expected, Mixture, Patterns
from cdm_core.models.profiles import ProfileSpace
from cdm_core.models.spec import ModelSpec
from cdm_core.models.structures import FreeShares, Structure


@dataclass(frozen=True, eq=False)
class Estimate:
    """Parameter values as EM holds them: one set, or one for each start along a first axis."""

    probabilities: Floats
    state: Floats  # of the structure


@dataclass(frozen=True, eq=False)
class Draws:
    """Parameter values, chain after chain along the first axis. A point estimate is a single draw."""

    probabilities: Floats  # draws by levels by categories
    shares: Floats  # draws by profiles
    chains: int = 1
    hyperparameters: dict[str, Floats] = field(default_factory=dict)
    memberships: Floats | None = None  # mixed membership: draws by people by classes
    relabelled: Ints | None = None  # exchangeable classes: the sampler's label for each class in each draw

    def __len__(self) -> int:
        return len(self.shares)


@dataclass(frozen=True, eq=False)
class Model:
    spec: ModelSpec
    items: ItemModel
    structure: Structure
    item_names: tuple[str, ...]
    trait_names: tuple[str, ...]  # skills, or latent classes

    @property
    def space(self) -> ProfileSpace:
        return self.structure.space

    @property
    def profile_names(self) -> list[str]:
        if not self.spec.is_diagnostic:
            return list(self.trait_names)
        return ["".join(row) for row in self.space.traits.astype(int).astype(str)]

    @property
    def n_parameters(self) -> int:
        return self.items.n_free + self.structure.n_free

    @property
    def mixture_space(self) -> ProfileSpace:
        """The profiles that the likelihood sums over."""
        return self.space

    def mixture(self, patterns: Patterns) -> Mixture:
        return Mixture(patterns, self.items.level, self.items.possible)

    def mixture_terms(self, probabilities: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """The level probabilities and profile shares of `mixture`, for each draw."""
        return probabilities, shares

    def expected(self, mixture: Mixture, estimate: Estimate) -> Expected:
        return mixture.expected(estimate.probabilities, self.structure.class_shares(estimate.state))

    def maximise(self, answers: Floats, classes: Floats, previous: Estimate) -> Estimate:
        """The M step."""
        return Estimate(
            self.items.maximise(answers, previous.probabilities), self.structure.maximise(classes, previous.state)
        )

    def as_draws(self, estimate: Estimate) -> Draws:
        return Draws(estimate.probabilities[None], self.structure.shares(estimate.state)[None])

    def draw_people(self, shares: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Random people: their traits, and their weight in each class."""
        profile = rng.choice(len(shares), count, p=shares)
        return self.space.traits[profile], self.space.members.T.tocsr()[profile]

    @property
    def stan_program(self) -> str:
        return "latent_class" if self.spec.model == "lca" else "monotone"

    @property
    def stan_width(self) -> int:
        """What a gradient costs for each pattern, as a number of classes."""
        return len(self.space.class_sizes)

    def _stan_likelihood(self, mixture: Mixture) -> StanValues:
        return mixture.stan_data(self.items.level) | self.structure.stan_profiles()

    def stan_data(self, mixture: Mixture, expected: Expected) -> StanValues:
        own = self.items.stan_data(expected.answers) | self.structure.stan_data()
        return self._stan_likelihood(mixture) | own | {"n_people": len(mixture.patterns.of_student)}

    def stan_start(self, mixture: Mixture, estimate: Estimate, rng: np.random.Generator) -> StanValues:
        shares = self.structure.stan_start(estimate.state, len(mixture.patterns.of_student))
        return self.items.stan_start(estimate.probabilities, rng) | shares

    def from_stan(self, variables: StanDraws, chains: int, best: Estimate, rng: np.random.Generator) -> Draws:
        hyperparameters = self.items.hyperparameters(variables) | self.structure.hyperparameters(variables)
        probabilities, shares = self.items.from_stan(variables), self.structure.from_stan(variables, rng)
        draws = Draws(probabilities, shares, chains, hyperparameters)
        if not self.spec.has_exchangeable_classes:
            return draws
        order = relabel.consistent_order(probabilities, shares, best.probabilities, best.state)
        probabilities, shares = relabel.reordered(probabilities, shares, order)
        return replace(draws, probabilities=probabilities, shares=shares, relabelled=order)

    def monitored(self, draws: Draws) -> tuple[list[str], Floats]:
        """Every quantity that must converge, with its draws. The item parameters come first."""
        labels = self.items.labels
        names = [f"{self.item_names[i]}: {name}" for i, name in zip(labels["item"], labels.parameter, strict=True)]
        names += list(draws.hyperparameters)
        columns = [self.items.values(draws.probabilities), *draws.hyperparameters.values()]
        if self.spec.is_diagnostic:
            names += [f"share with {skill}" for skill in self.trait_names]
            columns.append(draws.shares @ self.space.traits)
        if isinstance(self.structure, FreeShares) and self.structure.n_free:
            first = np.array(self.profile_names)[np.unique(self.space.class_of, return_index=True)[1]]
            alike = [f" and {size - 1} alike" if size > 1 else "" for size in self.space.class_sizes]
            names += [f"share of {name}{others}" for name, others in zip(first, alike, strict=True)]
            columns.append(self.space.by_class(draws.shares))
        if draws.memberships is not None:
            people = range(1, draws.memberships.shape[1] + 1)
            names += [f"row {person}: {name}" for person in people for name in self.trait_names]
            columns.append(draws.memberships.reshape(len(draws), -1))
        return names, np.column_stack(columns)
