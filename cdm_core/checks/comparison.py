"""Which fit best predicts a student whom it has not seen?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from cdm_core.analysis.blocks import log_likelihoods, map_patterns
from cdm_core.analysis.loo import HIGH_PARETO_K, elpd_and_pareto_k
from cdm_core.analysis.results import Results
from cdm_core.arrays import Floats
from cdm_core.checks.findings import Findings
from cdm_core.checks.indices import information_criteria
from cdm_core.checks.sampling import affordable
from cdm_core.data.responses import Responses
from cdm_core.data.text import counted, quoted
from cdm_core.errors import InputError, NotConvergedError
from cdm_core.models.mixture import Mixture, Patterns
from cdm_core.progress import Progress, part_of, silent

_BUDGET = 2e8
_PATTERNS_WITH_K = 5000  # past it, only the patterns with the least even weights get one
_CLEARLY = 2  # standard errors
_NEGLIGIBLE_ELPD = 4
_LOO_COLUMNS = ["elpd_loo", "se", "difference", "difference_se", "p_loo", "max_pareto_k", "high_pareto_k"]
_ML_COLUMNS = ["log_likelihood", "parameters", "aic", "bic"]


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

    values = np.vstack(map_patterns(fit.model, patterns, left_out, progress, "Leaving out each student"))
    values = np.where(fit.present[:, None], values[patterns.of_student], np.nan)
    students = fit.responses.roster().join(pd.DataFrame(values, columns=["elpd_loo", "p_loo", "pareto_k"]))

    high, total, error = int((students.pareto_k > HIGH_PARETO_K).sum()), students.elpd_loo.sum(), _se(students.elpd_loo)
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


def _se(by_student: pd.Series) -> float:
    """Of a sum over students."""
    return float(by_student.std() * np.sqrt(by_student.count()))


def same_answers(one: Responses, other: Responses) -> bool:
    """Whether the same rows gave the same answers, whatever the order of the items and the names of the students."""
    if one.answers.shape != other.answers.shape or set(one.items) != set(other.items):
        return False
    for item, labels, column in zip(one.items, one.categories, one.answers.T, strict=True):
        position = other.items.index(item)
        codes = {label: code for code, label in enumerate(other.categories[position])}
        recoded = np.array([*(codes.get(label, -2) for label in labels), -1], dtype=np.int8)[column]
        if not np.array_equal(recoded, other.answers[:, position]):
            return False
    return True


def comparable(fits: Sequence[Results], like: Results) -> dict[str, Results]:
    """Those of the fits that converged on the answers of `like`, under numbered names."""
    return {
        name: results
        for name, results in zip(_names(fits), fits, strict=True)
        if results.converged and same_answers(results.fit.responses, like.fit.responses)
    }


def _names(fits: Sequence[Results]) -> list[str]:
    """Tells apart the fits to one set of items that differ in their Q-matrix."""
    names: list[str] = []
    versions: dict[tuple[str, ...], dict[bytes, int]] = {}
    for results in fits:
        version = 1
        if qmatrix := results.fit.qmatrix:
            seen = versions.setdefault(qmatrix.items, {})
            version = seen.setdefault(qmatrix.needs.tobytes(), len(seen) + 1)
        names.append(f"{len(names) + 1}. {f'Q-matrix {version}: ' * (version > 1)}{results.settings}")
    return names


def compare(fits: Sequence[Results], names: Sequence[str] = (), progress: Progress = silent) -> Findings:
    """Table `comparison`: Bayesian fits from the best LOO down, then maximum-likelihood fits from the best BIC."""
    names = names or _names(fits)
    if len(fits) < 2 or len(names) != len(fits):
        raise InputError("Comparing needs two or more fits, and one name for each.")
    for name, results in zip(names, fits, strict=True):
        if not same_answers(fits[0].fit.responses, results.fit.responses):
            raise InputError(
                f"{quoted(names[0])} and {quoted(name)} were fitted to different answers. Only fits to the same "
                "students and questions can be compared."
            )
        if not results.converged:
            raise NotConvergedError(f"{quoted(name)} did not converge, so it cannot be compared.")

    rows, by_student = [], {}
    for number, results in enumerate(fits):
        if results.fit.method == "ml":
            rows.append(information_criteria(results))
        else:
            tables = leave_one_out(results, part_of(progress, f"Fit {number + 1}", number, len(fits))).tables
            rows.append({name: tables["loo"][name][0] for name in tables["loo"].columns})
            by_student[number] = tables["loo_by_student"].elpd_loo
    table = pd.DataFrame(rows).assign(fit=list(names))
    if by_student:
        best = by_student[int(table.elpd_loo.argmax())]
        table["difference"] = table.elpd_loo - table.elpd_loo.max()
        table["difference_se"] = pd.Series({number: _se(own - best) for number, own in by_student.items()})
    columns = ["fit", *_LOO_COLUMNS * bool(by_student), *_ML_COLUMNS * (len(by_student) < len(fits))]
    table = table.reindex(columns=["fit", *_LOO_COLUMNS, *_ML_COLUMNS]).astype(
        {"high_pareto_k": "Int64", "parameters": "Int64"}
    )
    table = table.sort_values(["elpd_loo", "bic"], ascending=[False, True], ignore_index=True)
    return Findings({"comparison": table[columns]}, _conclusions(table))


def _conclusions(table: pd.DataFrame) -> list[str]:
    bayesian, ml, notes = table.dropna(subset="elpd_loo"), table.dropna(subset="bic"), []
    if len(bayesian) > 1:
        close = (-bayesian.difference < np.maximum(_CLEARLY * bayesian.difference_se, _NEGLIGIBLE_ELPD)).sum() - 1
        lead = f"but {counted(close, 'other fit')} cannot be told from it" if close else "by a clear margin"
        notes.append(f"“{bayesian.fit.iloc[0]}” predicts left-out students best, {lead}.")
    if bayesian.high_pareto_k.any():
        notes.append(f"Some Pareto k are above {HIGH_PARETO_K}, which flatters those fits. Distrust small differences.")
    if len(ml) > 1:
        notes.append(f"“{ml.fit.iloc[0]}” has the lowest BIC.")
    if len(ml) and len(bayesian):
        notes.append("Bayesian fits are ranked by LOO and maximum-likelihood fits by BIC, never one against the other.")
    return notes
