"""Bayes' rule for one student on a short quiz, with known slips and guesses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cdm_core.data.qmatrix import QMatrix
from cdm_core.data.responses import WRONG_OR_RIGHT
from cdm_core.models.assemble import assemble
from cdm_core.models.mixture import Patterns
from cdm_core.models.spec import ModelSpec

QUIZ = QMatrix(
    ("7 + 5", "9 − 4", "3 × 6", "8 + 6 − 3", "20 − 2 × 7", "4 × 5 + 9"),
    ("Add", "Subtract", "Multiply"),
    np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1], [1, 0, 1]]),
)
_MODEL = assemble(ModelSpec(), QUIZ.items, (WRONG_OR_RIGHT,) * len(QUIZ.items), QUIZ)


def diagnose_student(answers: Sequence[int], slip: float, guess: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The probability of each skill and of each profile, if all profiles were equally likely beforehand.

    An answer is 1 for right, 0 for wrong and -1 for not asked.
    """
    space, each = _MODEL.space, np.ones(len(QUIZ.items))
    probabilities = _MODEL.items.with_quality(guess * each, slip * each, np.random.default_rng(0))
    shares = np.full((1, len(space.traits)), 1 / len(space.traits))
    by_class, _ = _MODEL.mixture(Patterns.of(np.array([answers]))).posterior(probabilities[None], shares)
    by_profile = by_class.ravel()[space.class_of]  # this quiz tells all profiles apart
    names = [" + ".join(np.array(QUIZ.skills)[held == 1]) or "None" for held in space.traits]
    return (
        pd.DataFrame({"skill": QUIZ.skills, "probability": by_profile @ space.traits}),
        pd.DataFrame({"profile": names, "probability": by_profile}),
    )
