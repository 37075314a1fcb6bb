"""Keeps the checks' time and memory bounded, by taking some of the students and some of the draws."""

import numpy as np

from cdm_core.analysis.blocks import thinned
from cdm_core.arrays import Ints
from cdm_core.engine.fit import Fit
from cdm_core.errors import InputError

_MOST_WORK = 2e10


def some_students(fit: Fit, most: float) -> tuple[Ints, list[str]]:
    """The answers of those who were present, or of a random `most` of them with a note that says so."""
    answers, present = fit.responses.some_present(most, np.random.default_rng(fit.seed)), fit.present.sum()
    return answers, [f"This uses a random {len(answers):,} of the {present:,} students."] * bool(len(answers) < present)


def affordable(fit: Fit, students: int, budget: float, fewest: int, most: int) -> Fit:
    """The fit with as many draws as `budget` cells of the likelihood allow for so many students."""
    work = (students + 100) * len(fit.model.mixture_space.class_sizes) * (1 + len(fit.responses.items) / 100)
    if work * min(fewest, len(fit.draws)) > _MOST_WORK:
        raise InputError("This check would take too long on so many students and classes. Fit a sample of students.")
    return thinned(fit, np.clip(budget / work, fewest, most))
