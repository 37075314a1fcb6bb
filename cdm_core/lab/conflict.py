"""A prior predictive test of whether the answers could have come from the prior."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdm_core.analysis.prior_shapes import share_draws
from cdm_core.arrays import Bools, Floats
from cdm_core.data.responses import MISSING
from cdm_core.datasets import Dataset
from cdm_core.lab.predictive import model_of, prior_draws, simulated_classes
from cdm_core.models.spec import ModelSpec

LEVEL = 0.05
_CLASSES = 999
_MOST_STUDENTS = 500
_FEATURES = (
    "average score",
    "average score of the weakest quarter",
    "average score of the strongest quarter",
    "spread of the students' scores",
    "spread of the questions' difficulty",
    "distance of the most surprising question (in sd)",
)


@dataclass(frozen=True, eq=False)
class Conflict:
    p_value: float  # of all features together
    features: pd.DataFrame  # feature, observed, what the prior expected with its 95% range, and p_value

    @property
    def found(self) -> bool:
        return self.p_value <= LEVEL

    @property
    def message(self) -> str:
        if not self.found:
            return f"No conflict found: the prior often produces classes like this one (p = {self.p_value:.2f})."
        distance = (self.features.observed - self.features.expected).abs() / (self.features.upper - self.features.lower)
        worst = self.features.assign(nearness=-distance).sort_values(["p_value", "nearness"]).iloc[0]
        return (
            f"The prior conflicts with these answers (p = {self.p_value:.3f}). The {worst.feature} is "
            f"{worst.observed:.2f}, where the prior expects {worst.lower:.2f} to {worst.upper:.2f}."
        )


def prior_conflict(dataset: Dataset, spec: ModelSpec, seed: int = 1) -> Conflict:
    """Ranks the class among classes simulated from the prior, by the most extreme of its features.

    The real class is treated exactly as the simulated ones are, so under the prior P(p ≤ x) ≤ x.
    """
    from scipy.stats import rankdata  # slow to import

    model, rng = model_of(dataset, spec), np.random.default_rng([seed, 2])
    answers = dataset.responses.some_present(_MOST_STUDENTS, rng)
    answered = answers != MISSING
    draws = prior_draws(model, share_draws(model, _CLASSES, seed), rng)
    parts = [_summaries(answers[None] > 0, answered)]
    parts += [_summaries(block, answered) for block in simulated_classes(model, draws, answered, rng)]
    of_students, difficulty = (np.concatenate(part) for part in zip(*parts, strict=True))
    # Each question is measured from what the class's average predicts for it, because that is a feature already.
    level = np.column_stack([np.ones(len(difficulty)), difficulty.mean(axis=1)])
    residual = difficulty - level @ np.linalg.lstsq(level, difficulty)[0]
    z = residual / np.maximum(residual.std(axis=0), 1e-3)
    values = np.column_stack([of_students, difficulty.std(axis=1), np.abs(z).max(axis=1)]).round(10)

    from_below, from_above = rankdata(values, "max", axis=0), rankdata(-values, "max", axis=0)
    as_extreme = 2.0 * np.minimum(from_below, from_above)
    as_extreme[:, -1] = from_above[:, -1]  # a distance cannot be too small
    # Ties in the most extreme feature go by the next most extreme.
    in_order = [tuple(row) for row in np.sort(as_extreme, axis=1).tolist()]
    lower, upper = np.quantile(values[1:], [0.025, 0.975], axis=0)
    features = {
        "feature": _FEATURES,
        "observed": values[0],
        "expected": values[1:].mean(axis=0),
        "lower": lower,
        "upper": upper,
        "p_value": np.minimum(as_extreme[0] / len(values), 1),
    }
    return Conflict(sum(row <= in_order[0] for row in in_order) / len(values), pd.DataFrame(features))


def _summaries(positive: Bools, answered: Bools) -> tuple[Floats, Floats]:
    """For each class: the features of its students' scores, and each asked item's share of positive answers."""
    scores = np.sort(positive.sum(axis=2) / answered.sum(axis=1), axis=1)
    quarter, asked = max(1, len(answered) // 4), answered.any(axis=0)
    means = (part.mean(axis=1) for part in (scores, scores[:, :quarter], scores[:, -quarter:]))
    return np.column_stack([*means, scores.std(axis=1)]), positive.sum(axis=1)[:, asked] / answered.sum(axis=0)[asked]
