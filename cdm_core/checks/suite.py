"""Runs the checks of one fit together."""

from collections.abc import Callable, Collection

from cdm_core.analysis.results import Results
from cdm_core.arrays import one_blas_thread
from cdm_core.checks.accuracy import classification_accuracy
from cdm_core.checks.findings import Findings
from cdm_core.checks.indices import fit_indices
from cdm_core.checks.leave_one_out import leave_one_out
from cdm_core.checks.person_fit import person_fit
from cdm_core.checks.predictive import predictive_checks
from cdm_core.checks.qmatrix import validate_qmatrix
from cdm_core.errors import InputError, NotConvergedError
from cdm_core.progress import Progress, part_of, silent

CHECKS: dict[str, Callable[[Results, Progress], Findings]] = {
    "predictions": predictive_checks,
    "students": person_fit,
    "accuracy": classification_accuracy,
    "indices": fit_indices,
    "loo": leave_one_out,
    "qmatrix": validate_qmatrix,
}


def check(results: Results, only: Collection[str] = (), progress: Progress = silent) -> dict[str, Findings]:
    """The findings of each check by name. One that does not apply has no tables, and a note that says why."""
    if unknown := set(only) - set(CHECKS):
        raise InputError(f"There is no check “{min(unknown)}”. The checks are: {', '.join(CHECKS)}.")
    if not results.converged:
        raise NotConvergedError(" ".join(results.report))
    names, found = [name for name in CHECKS if name in only or not only], {}
    with one_blas_thread():
        for number, name in enumerate(names):
            try:
                found[name] = CHECKS[name](
                    results, part_of(progress, f"Check {number + 1} of {len(names)}", number, len(names))
                )
            except InputError as refusal:
                found[name] = Findings({}, [str(refusal)])
    return found
