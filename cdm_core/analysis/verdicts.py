"""The four verdicts, and chances in words."""

from dataclasses import dataclass

import numpy as np

from cdm_core.arrays import Floats, Ints
from cdm_core.data.text import counted
from cdm_core.errors import InputError

VERDICTS = ("Not yet", "Unclear", "Has it", "Not assessed")
NOT_YET, UNCLEAR, HAS_IT, NOT_ASSESSED = range(4)
SIGNS = ("○", "◐", "●", "–")
GROUPS = ("Reteach", "Check first", "Ready to move on", "Not assessed")
CAUTION = "This is the evidence of one quiz. It is for planning what to teach next, not for grades."
FRAGILE = "A close call: it changes under other reasonable assumptions."


@dataclass(frozen=True)
class Thresholds:
    lower: float = 0.2
    upper: float = 0.8

    def __post_init__(self) -> None:
        if not 0 < self.lower < 0.5 < self.upper < 1:
            raise InputError("Give a lower threshold between 0 and 0.5, and an upper one between 0.5 and 1.")

    def verdicts(self, probabilities: Floats) -> Ints:
        """Positions in `VERDICTS`."""
        cases = [np.isnan(probabilities), probabilities >= self.upper, probabilities <= self.lower]
        return np.select(cases, [NOT_ASSESSED, HAS_IT, NOT_YET], UNCLEAR)

    def chances(self, probability: float) -> str:
        """In tenths, because a percentage is easily taken for a mark."""
        tenths = round(10 * probability)
        if tenths in (0, 10):
            return "more than 9 chances in 10" if tenths else "less than 1 chance in 10"
        hedge = "about"
        if self.lower < probability < self.upper:  # rounding must not seem to reach a threshold
            hedge = "nearly" if tenths / 10 >= self.upper else "just over" if tenths / 10 <= self.lower else hedge
        return f"{hedge} {counted(tenths, 'chance')} in 10"

    def __str__(self) -> str:
        return (
            f"“Has it” means at least {10 * self.upper:g} chances in 10 of having the skill, and “Not yet” at most "
            f"{10 * self.lower:g} in 10. Anything between is “Unclear”. “Not assessed” means no answer on that skill."
        )


USUAL = Thresholds()
