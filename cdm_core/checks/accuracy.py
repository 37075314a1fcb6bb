"""How often a classification is right, and how often a second sitting would repeat it."""

import numpy as np
import pandas as pd

from cdm_core.analysis.blocks import thinned
from cdm_core.analysis.people import profile_probabilities
from cdm_core.analysis.results import Results
from cdm_core.arrays import Bools, Floats, Ints
from cdm_core.checks.findings import Findings
from cdm_core.checks.sampling import affordable, some_students
from cdm_core.data.responses import MISSING
from cdm_core.engine.fit import Fit
from cdm_core.errors import InputError
from cdm_core.models.simulate import random_answers
from cdm_core.progress import Progress, silent

_MOST_STUDENTS = 20_000
_MOST_CELLS = 5e6  # students by profiles, or by items
_SITTING_DRAWS = 200
_BUDGET = 1e8
_FEWEST_FOR_A_RATE = 30


def classification_accuracy(results: Results, progress: Progress = silent) -> Findings:
    """Tables `accuracy` (by skill, then for whole profiles or classes) and `accuracy_by_profile`."""
    fit = results.trusted_fit
    if fit.spec.model == "mixed-membership":
        raise InputError("Mixed membership puts nobody in one class, so there is no classification to judge.")
    traits = fit.model.space.traits
    most = int(np.clip(_MOST_CELLS / max(len(traits), len(fit.responses.items)), 500, _MOST_STUDENTS))
    answers, notes = some_students(fit, most)
    answered = answers != MISSING

    progress("Classifying the students", 0)
    chances = profile_probabilities(affordable(fit, len(answers), _BUDGET, 50, len(fit.draws)), answers)
    progress("Simulating second sittings", 0.4)
    truth, asked, sittings = _two_sittings(fit, answered, most)
    first, second = np.split(profile_probabilities(affordable(fit, 2 * most, _BUDGET, 10, 50), sittings), 2)

    right, agree = chances.max(axis=1), first.argmax(axis=1) == second.argmax(axis=1)
    whole = "whole profile" if fit.qmatrix else "class"
    overall = pd.DataFrame({"classification": [whole], "accuracy": right.mean(), "consistency": agree.mean()})
    if fit.qmatrix:
        mastery, needs = chances @ traits, fit.qmatrix.needs
        by_skill = {
            "classification": fit.qmatrix.skills,
            "accuracy": _mean_where(np.maximum(mastery, 1 - mastery), answered @ needs),
            "consistency": _mean_where((first @ traits > 0.5) == (second @ traits > 0.5), asked @ needs),
        }
        overall = pd.concat([pd.DataFrame(by_skill), overall], ignore_index=True)

    simulated = pd.Series(agree).groupby(truth)
    by_profile = pd.DataFrame(
        {
            "profile": fit.model.profile_names,
            "share": chances.mean(axis=0),
            "accuracy": np.bincount(chances.argmax(axis=1), right, len(traits)) / (chances.sum(axis=0) + 1e-300),
        }
    ).assign(consistency=simulated.mean().where(simulated.size() >= _FEWEST_FOR_A_RATE))
    verdict = (
        f"If the model holds, the likeliest {whole} is right for {right.mean():.0%} of students, "
        f"and a second sitting would repeat it for {agree.mean():.0%}."
    )
    return Findings({"accuracy": overall, "accuracy_by_profile": by_profile}, [verdict, *notes])


def _two_sittings(fit: Fit, answered: Bools, students: int) -> tuple[Ints, Bools, Ints]:
    """Simulated students with the real ones' gaps: their profiles, their items, and both sittings' answers."""
    rng, draws = np.random.default_rng(fit.seed), thinned(fit, _SITTING_DRAWS).draws
    weights, each = fit.model.space.members.T.tocsr(), -(-students // len(draws))
    truth = np.array([rng.choice(len(shares), each, p=shares) for shares in draws.shares])
    asked = answered[rng.integers(len(answered), size=truth.shape)]
    sittings = [
        random_answers(fit.model, probabilities, weights[profiles], items, rng)
        for _ in range(2)
        for probabilities, profiles, items in zip(draws.probabilities, truth, asked, strict=True)
    ]
    return truth.ravel(), np.vstack(list(asked)), np.vstack(sittings)


def _mean_where(values: Floats | Bools, counted: Bools) -> pd.Series:
    return pd.DataFrame(values, dtype=float).where(counted).mean()
