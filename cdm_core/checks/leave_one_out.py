"""How well does a fit predict each student from all the others?"""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from cdm_core.analysis.blocks import log_likelihoods, map_patterns
from cdm_core.analysis.loo import HIGH_PARETO_K, elpd_and_pareto_k
from cdm_core.analysis.results import Results
from cdm_core.arrays import Floats
from cdm_core.checks.findings import Findings
from cdm_core.checks.sampling import affordable
from cdm_core.data.text import counted
from cdm_core.errors import InputError
from cdm_core.models.mixture import Mixture, Patterns
from cdm_core.progress import Progress, silent

_BUDGET = 2e8
_PATTERNS_WITH_K = 5000  # past it, only the patterns with the least even weights get one


def leave_one_out(results: Results, progress: Progress = silent) -> Findings:
    """Tables `loo` (one row) and `loo_by_student`. Students with the same answers are left out one at a time."""
    if results.fit.method == "ml":
        raise InputError("Leaving one student out needs a Bayesian fit. Compare maximum-likelihood fits by AIC or BIC.")
    patterns = Patterns.of(results.fit.responses.answers)
    count = len(patterns.counts)
    fit = affordable(results.trusted_fit, count, _BUDGET, fewest=400, most=8000)

    def left_out(mixture: Mixture) -> Floats:
        by_draw = log_likelihoods(fit, mixture)
        elpd, pareto_k = elpd_and_pareto_k(by_draw, at_least=-(-len(by_draw) * _PATTERNS_WITH_K // count))
        return np.column_stack([elpd, logsumexp(by_draw, axis=1) - np.log(len(fit.draws)) - elpd, pareto_k])

    values = np.vstack(map_patterns(fit, patterns, left_out, progress, "Leaving out each student"))
    values = np.where(fit.present[:, None], values[patterns.of_student], np.nan)
    students = fit.responses.roster().join(pd.DataFrame(values, columns=["elpd_loo", "p_loo", "pareto_k"]))

    high = int((students.pareto_k > HIGH_PARETO_K).sum())
    total, error = students.elpd_loo.sum(), standard_error(students.elpd_loo)
    row = {"elpd_loo": total, "se": error, "p_loo": students.p_loo.sum(), "max_pareto_k": students.pareto_k.max()}
    notes = [
        f"The log predictive density of left-out students is {total:,.1f}"
        + (f", with standard error {error:,.1f}." if np.isfinite(error) else "."),
        f"Pareto k is above {HIGH_PARETO_K} for {counted(high, 'student')}, whose part of that is too optimistic."
        if high
        else f"No Pareto k is above {HIGH_PARETO_K}.",
    ]
    if fit.method == "approximate":
        notes.append("The draws come from an approximation to the posterior, and its error is not corrected for.")
    return Findings({"loo": pd.DataFrame([row | {"high_pareto_k": high}]), "loo_by_student": students}, notes)


def standard_error(by_student: pd.Series) -> float:
    """Of a sum over students."""
    return float(by_student.std() * np.sqrt(by_student.count()))
