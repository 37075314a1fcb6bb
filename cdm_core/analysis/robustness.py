"""Which verdicts rest on the prior more than on the answers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from cdm_core.analysis.people import score_own_students
from cdm_core.analysis.results import Results
from cdm_core.analysis.verdicts import HAS_IT, NOT_YET, USUAL, Thresholds
from cdm_core.arrays import Bools, Floats
from cdm_core.engine.fit import Fit, run_fit
from cdm_core.models import relabel
from cdm_core.models.model import Draws
from cdm_core.models.priors import Beta, PooledBeta, Prior
from cdm_core.models.spec import ModelSpec
from cdm_core.progress import Progress, part_of, silent

NOISE = 0.03  # two fits that differ only in their seed seldom differ by more in a probability


def alternative_priors(spec: ModelSpec) -> dict[str, Prior]:
    """Priors that a careful analyst might have chosen instead.

    They all pool, and learn the class's level: fixed Betas and a plain Dirichlet mislead in small classes.
    """
    default = Prior()
    if not spec.has_ladders:
        return {
            "evener classes": default.changed(concentration=3),
            "milder items": default.changed(
                answer_concentration=2, own_class=Beta(a=2, b=2), other_classes=Beta(a=2, b=2)
            ),
        }
    guess, slip = (
        given if isinstance(given, PooledBeta) else usual
        for given, usual in ((spec.prior.guess, default.guess), (spec.prior.slip, default.slip))
    )
    assert isinstance(guess, PooledBeta) and isinstance(slip, PooledBeta)
    return {
        "more guessing": Prior(guess=_shifted(guess, 1), slip=_shifted(slip, -1)),
        "more slips": Prior(guess=_shifted(guess, -1), slip=_shifted(slip, 1)),
        "less alike questions": Prior(guess=guess.changed(weight=5), slip=slip.changed(weight=6)),
    }


def _shifted(prior: PooledBeta, sds: float) -> PooledBeta:
    return prior.changed(mode=float(expit(logit(prior.mode) + sds * min(prior.mode_sd, 1))))


def mean_draw(fit: Fit) -> Draws:
    return Draws(fit.draws.probabilities.mean(axis=0, keepdims=True), fit.draws.shares.mean(axis=0, keepdims=True))


def numbered_like(fit: Fit, reference: Draws) -> Fit:
    """The fit with its classes in the order of another's `mean_draw`, if their numbers are arbitrary."""
    if not fit.spec.has_exchangeable_classes:
        return fit
    own = mean_draw(fit)
    order = relabel.matching_order(own.probabilities, own.shares, reference.probabilities[0], reference.shares[0])
    probabilities, shares = relabel.reordered(fit.draws.probabilities, fit.draws.shares, order)
    return replace(fit, draws=replace(fit.draws, probabilities=probabilities, shares=shares))


def alternative_probabilities(results: Results, progress: Progress = silent) -> dict[str, Floats]:
    """Students by skills under each alternative prior whose fit converges; NaN where not assessed."""
    fit, found = results.trusted_fit, {}
    priors = alternative_priors(fit.spec)
    for number, (name, prior) in enumerate(priors.items()):
        part = part_of(progress, f"Prior {number + 1} of {len(priors)}", number, len(priors))
        other = run_fit(fit.responses, fit.qmatrix, fit.spec.changed(prior=prior), "auto", fit.seed, part)
        if other.converged:
            found[name] = score_own_students(numbered_like(other, mean_draw(fit))).traits
    return found


def fragile_verdicts(
    probabilities: Floats, alternatives: Mapping[str, Floats], thresholds: Thresholds = USUAL
) -> Bools:
    """Confident verdicts that some alternative takes back, by more than Monte Carlo error."""
    fragile, verdicts = np.zeros(probabilities.shape, dtype=bool), thresholds.verdicts(probabilities)
    for other in alternatives.values():
        fragile |= (verdicts == HAS_IT) & (other < thresholds.upper - NOISE)
        fragile |= (verdicts == NOT_YET) & (other > thresholds.lower + NOISE)
    return fragile
