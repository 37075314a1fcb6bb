"""Fits of the same answers side by side: how the estimates move, and whose verdicts change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdm_core.analysis.estimates import all_parameters
from cdm_core.analysis.people import score_own_students
from cdm_core.analysis.results import Results
from cdm_core.analysis.robustness import NOISE, alternative_priors, mean_draw, numbered_like
from cdm_core.analysis.verdicts import HAS_IT, NOT_YET, UNCLEAR, USUAL, VERDICTS
from cdm_core.arrays import Floats
from cdm_core.engine.fit import Fit
from cdm_core.errors import InputError
from cdm_core.models.model import Draws
from cdm_core.models.priors import preset_name

_SKILL_WORDS = np.array([verdict.lower() for verdict in VERDICTS])
_CLASS_WORDS = np.array(["not in it", "unclear", "in the class", "not assessed"])


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is compared of one fit."""

    estimates: pd.DataFrame
    probabilities: Floats  # students by skills or classes

    @classmethod
    def of(cls, fit: Fit, reference: Draws, probabilities: Floats | None = None) -> "Outcome":
        """With its classes numbered as in `reference`. Give the fit's `probabilities` if they are at hand."""
        aligned = numbered_like(fit, reference)
        if probabilities is None or aligned is not fit:
            probabilities = score_own_students(aligned).traits
        estimates = all_parameters(aligned.model, aligned.draws)
        return cls(estimates[estimates.kind != "profile share"], probabilities)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each table's first column tells the fits apart."""

    estimates: pd.DataFrame  # kind, name, estimate, sd, lower, upper
    verdict_counts: pd.DataFrame  # how many of each verdict, how many `changed`, and for how many `students`
    changes: pd.DataFrame  # one row for each student and skill whose verdict differs from the baseline's

    def tables(self) -> dict[str, pd.DataFrame]:
        return dict(vars(self))


def can_compare(first: Results, second: Results) -> bool:
    one, other = first.fit, second.fit
    return (
        (one.responses.students, one.responses.items) == (other.responses.students, other.responses.items)
        and np.array_equal(one.responses.answers, other.responses.answers)
        and one.model.trait_names == other.model.trait_names
        and one.spec.has_exchangeable_classes == other.spec.has_exchangeable_classes
    )


def fit_label(results: Results, others: Sequence[Results]) -> str:
    """Its number among the others, and in a few words what sets it apart."""
    fit, fits = results.fit, [other.fit for other in others]
    prior = fit.spec.describe_prior().partition(" (")[0]
    if preset_name(fit.spec.prior) == "custom":
        offered = (pair for other in fits for pair in alternative_priors(other.spec).items())
        prior = next((name for name, alternative in offered if alternative == fit.spec.prior), prior)
    parts = ["maximum likelihood" if fit.method == "ml" else prior]
    parts += [fit.spec.describe_model()] * (len({other.spec.describe_model() for other in fits}) > 1)
    parts += [f"seed {fit.seed}"] * (len({other.seed for other in fits}) > 1)
    return f"{others.index(results) + 1}. {', '.join(parts)}"


def compare_priors(fits: Sequence[Results], labels: Sequence[str] | None = None) -> Comparison:
    """The first fit is the baseline."""
    if len(fits) < 2 or not all(can_compare(fits[0], other) for other in fits):
        raise InputError("Compare two or more fits of the same answers, with the same skills or classes.")
    reference = mean_draw(fits[0].trusted_fit)
    outcomes = [Outcome.of(results.trusted_fit, reference, results.scores.traits) for results in fits]
    labels = labels or [fit_label(results, fits) for results in fits]
    return compare_outcomes(fits[0], dict(zip(labels, outcomes, strict=True)), "fit")


def compare_outcomes(
    baseline: Results, outcomes: Mapping[str, Outcome] | Mapping[float, Outcome], by: str
) -> Comparison:
    """A change is `borderline` if the probability moved by no more than Monte Carlo error could move it."""
    fit, before = baseline.fit, baseline.scores.traits
    words = _SKILL_WORDS if fit.spec.is_diagnostic else _CLASS_WORDS
    old, roster = words[USUAL.verdicts(before)], fit.responses.roster()
    estimates, counts, changes = [], [], []
    for label, outcome in outcomes.items():
        after, new = outcome.probabilities, words[USUAL.verdicts(outcome.probabilities)]
        changed = old != new
        students, traits = np.nonzero(changed)
        estimates.append(outcome.estimates.assign(**{by: label}))
        totals = {word: int((new == word).sum()) for word in words[[HAS_IT, UNCLEAR, NOT_YET]].tolist()}
        counts.append({by: label} | totals | {"changed": len(students), "students": len({*students})})
        details = {
            by: label,
            "skill" if fit.spec.is_diagnostic else "class": np.array(fit.model.trait_names)[traits],
            "verdict_before": old[changed],
            "verdict_after": new[changed],
            "probability_before": before[changed],
            "probability_after": after[changed],
            "borderline": np.abs(after - before)[changed] <= NOISE,
        }
        changes.append(roster.iloc[students].assign(**details))

    def joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
        table = pd.concat(parts, ignore_index=True)
        return table[[by, *table.columns.drop(by)]]

    return Comparison(joined(estimates), pd.DataFrame(counts), joined(changes))
