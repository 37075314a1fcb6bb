"""Whose answers are unlikely in every class that they might belong to?"""

import numpy as np
from scipy.special import ndtr

from cdm_core.analysis.blocks import draw_blocks, map_patterns
from cdm_core.analysis.results import Results
from cdm_core.arrays import Floats
from cdm_core.checks.findings import ALARM_RATE, Findings, flagged_among
from cdm_core.checks.sampling import affordable
from cdm_core.data.responses import MISSING
from cdm_core.models.mixture import Mixture, Patterns
from cdm_core.progress import Progress, silent

_BUDGET = 2e7
_SKEWNESS = (0.05, 3)  # the range in which the cube-root approximation holds


def person_fit(results: Results, progress: Progress = silent) -> Findings:
    """Table `person_fit`: the chance that a student of the same class would answer at least as surprisingly."""
    patterns = Patterns.of(results.fit.responses.answers)
    fit = affordable(results.trusted_fit, len(patterns.counts), _BUDGET, fewest=5, most=400)

    def summed(mixture: Mixture) -> Floats:
        return np.vstack([_tail_chances(mixture, p, shares) for p, shares, _ in draw_blocks(fit, mixture)]).sum(axis=0)

    total = np.concatenate(map_patterns(fit, patterns, summed, progress, "Checking each student"))
    p_value = np.where(fit.present, total[patterns.of_student] / len(fit.draws), np.nan)
    table = fit.responses.roster().assign(
        answered=fit.responses.answered.sum(axis=1), p_value=p_value, flagged=p_value < ALARM_RATE
    )
    return Findings({"person_fit": table}, [flagged_among(table, "students")])


def _tail_chances(mixture: Mixture, probabilities: Floats, shares: Floats) -> Floats:
    """Draws by patterns. Surprise is minus the log-likelihood in a class: a sum over items, so its cumulants add."""
    posterior, log_likelihood = mixture.posterior(probabilities, shares)
    observed = np.log(np.maximum(shares.T, 1e-300))[..., None] - np.log(posterior + 1e-300) - log_likelihood

    surprise = -np.log(np.maximum(probabilities, 1e-300))
    centre = (probabilities * surprise).sum(axis=-1)
    spreads = ((probabilities * (surprise - centre[..., None]) ** power).sum(axis=-1) for power in (2, 3))
    answered = (mixture.patterns.answers != MISSING).T.astype(float)
    mean, variance, third = (
        (by_level[:, mixture.level] @ answered).transpose(1, 0, 2) for by_level in (centre, *spreads)
    )

    sd = np.sqrt(variance + 1e-9)
    skewness = np.clip(third / sd**3, *_SKEWNESS)
    # Wilson and Hilferty's normal deviate for a gamma variable with these three cumulants.
    deviate = 6 / skewness * (np.cbrt(1 + skewness * (observed - mean) / (2 * sd)) - 1) + skewness / 6
    return (posterior * ndtr(-deviate)).sum(axis=0)
