"""Which fit best predicts a student whom it has not seen?"""

from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np
import pandas as pd

from cdm_core.analysis.loo import HIGH_PARETO_K
from cdm_core.analysis.results import Results
from cdm_core.checks.findings import Findings
from cdm_core.checks.indices import information_criteria
from cdm_core.checks.leave_one_out import leave_one_out, standard_error
from cdm_core.data.responses import Responses
from cdm_core.data.text import counted, quoted
from cdm_core.errors import InputError, NotConvergedError
from cdm_core.progress import Progress, part_of, silent

_CLEARLY = 2  # standard errors
_NEGLIGIBLE_ELPD = 4
_LOO_COLUMNS = ["elpd_loo", "se", "difference", "difference_se", "p_loo", "max_pareto_k", "high_pareto_k"]
_ML_COLUMNS = ["log_likelihood", "parameters", "aic", "bic"]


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
        for name, results in zip(fit_names(fits), fits, strict=True)
        if results.converged and same_answers(results.fit.responses, like.fit.responses)
    }


def fit_names(fits: Sequence[Results], describe: Callable[[Results], str] = attrgetter("settings")) -> list[str]:
    """Tells apart the fits to one set of items that differ in their Q-matrix."""
    names: list[str] = []
    versions: dict[tuple[str, ...], dict[bytes, int]] = {}
    for results in fits:
        version = 1
        if qmatrix := results.fit.qmatrix:
            seen = versions.setdefault(qmatrix.items, {})
            version = seen.setdefault(qmatrix.needs.tobytes(), len(seen) + 1)
        names.append(f"{len(names) + 1}. {f'Q-matrix {version}: ' * (version > 1)}{describe(results)}")
    return names


def compare(fits: Sequence[Results], names: Sequence[str] = (), progress: Progress = silent) -> Findings:
    """Table `comparison`: Bayesian fits from the best LOO down, then maximum-likelihood fits from the best BIC."""
    names = names or fit_names(fits)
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
        table["difference_se"] = pd.Series({number: standard_error(own - best) for number, own in by_student.items()})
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
