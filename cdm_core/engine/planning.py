"""Chooses the method, and foretells the wait, from the size of the problem alone."""

from dataclasses import dataclass

from cdm_core.data.text import counted
from cdm_core.errors import InputError
from cdm_core.models.mixture import Patterns
from cdm_core.models.model import Model

_LONG_SECONDS = 30
_LONGEST_NUTS_SECONDS = 60
_MOST_APPROXIMATED_PARAMETERS = 2500


@dataclass(frozen=True)
class Plan:
    method: str
    seconds: float  # on the two-core computer of docs/performance.md
    approximate_draws: int

    @property
    def is_long(self) -> bool:
        """Whether the user should be told the wait."""
        return self.seconds >= _LONG_SECONDS

    @property
    def wait(self) -> str:
        minutes = max(round(self.seconds / 60), 1)
        return counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")


def plan(model: Model, patterns: Patterns, method: str) -> Plan:
    n_patterns, n_items = patterns.answers.shape
    has_memberships = model.spec.model == "mixed-membership"
    n_parameters, n_profiles = model.n_parameters, len(model.space.traits)

    def likelihood_seconds(n_classes: int) -> float:
        cells = n_patterns * n_classes
        return 12e-6 + 1e-8 * n_items * n_classes + 1e-9 * cells * (3 + n_items / 20) * (1.5 if cells > 2e5 else 1)

    in_numpy = likelihood_seconds(len(model.mixture_space.class_sizes))
    gradient, writing = likelihood_seconds(model.stan_width), 0.0
    if has_memberships:
        n_parameters += len(patterns.of_student) * (len(model.trait_names) - 1)
        gradient, writing = 6e-9 * len(patterns.of_student) * n_items, 4e-3 * n_parameters
    draws = 1000 if in_numpy < 0.02 else 400
    seconds = {
        "ml": 0.0,
        "approximate": (500 + 2 * n_parameters + draws / 2) * gradient,
        "nuts": 1 + 10_000 * n_parameters**0.25 * gradient + writing,
    }
    can_approximate = not has_memberships and n_parameters <= _MOST_APPROXIMATED_PARAMETERS
    if method == "auto":
        method = "approximate" if can_approximate and seconds["nuts"] > _LONGEST_NUTS_SECONDS else "nuts"
    elif method == "approximate" and not can_approximate:
        raise InputError(
            f"The approximation is not for mixed membership, or for over {_MOST_APPROXIMATED_PARAMETERS:,} "
            "parameters. Use NUTS, or a structure with fewer parameters."
        )
    em_and_results = (300 if method == "ml" else 400) * in_numpy + 4e-4 * n_profiles
    return Plan(method, seconds[method] + em_and_results, draws)
