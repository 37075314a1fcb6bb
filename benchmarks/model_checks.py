"""The checks against known truth: false alarms, exact leave-one-out refits, wrong Q-matrix entries, large inputs."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from benchmarks.classrooms import classroom
from benchmarks.running import run_studies
from cdm_core.analysis.blocks import log_likelihoods
from cdm_core.analysis.loo import HIGH_PARETO_K
from cdm_core.analysis.results import Results, analyse
from cdm_core.checks.findings import ALARM_RATE
from cdm_core.checks.leave_one_out import leave_one_out
from cdm_core.checks.qmatrix import validate_qmatrix
from cdm_core.checks.suite import CHECKS, check
from cdm_core.data.qmatrix import QMatrix
from cdm_core.data.responses import MISSING
from cdm_core.datasets import Dataset, load_sample
from cdm_core.engine.fit import Fit
from cdm_core.models.designs import balanced_qmatrix
from cdm_core.models.mixture import Patterns
from cdm_core.models.simulate import Design, random_answers, simulate
from cdm_core.models.spec import ModelSpec


def simulated_from(fit: Fit, seed: int) -> Dataset:
    """New answers, with the same gaps, from one of the fit's draws."""
    rng = np.random.default_rng(seed)
    draw, answered = rng.integers(len(fit.draws)), fit.responses.answered
    _, weights = fit.model.draw_people(fit.draws.shares[draw], len(answered), rng)
    answers = random_answers(fit.model, fit.draws.probabilities[draw], weights, answered, rng)
    return Dataset("Simulated", replace(fit.responses, answers=answers), fit.qmatrix)


def alarm_rates(results: Results) -> dict[str, float]:
    found = check(results, ["predictions", "students", "indices"])
    tables = {name: table for findings in found.values() for name, table in findings.tables.items()}
    return {name: (table.p_value.dropna() < ALARM_RATE).mean() for name, table in tables.items() if "p_value" in table}


def alarms(first_seed: int, runs: int) -> None:
    rows = {}
    for sample, method, count in (
        ("class28", "nuts", runs // 2),
        ("ecpe", "nuts", runs // 20),
        ("timss07", "ml", runs),
    ):
        source = analyse(load_sample(sample), ModelSpec(), method).fit
        refits = (analyse(simulated_from(source, first_seed + n), source.spec, method, n) for n in range(count))
        rates = pd.DataFrame([alarm_rates(results) for results in refits if results.converged])
        rows[f"{sample}, {method}"] = {"runs": len(rates), **rates.mean().to_dict()}
    print(f"Share flagged at {ALARM_RATE}, on refits to data from the fitted model")
    print(pd.DataFrame(rows).T.round(3).to_string())


def _error_of_log_mean(log_values: np.ndarray, chains: int) -> float:
    from arviz_stats.base import array_stats

    values = np.exp(log_values - log_values.max())
    return float(values.std() / values.mean() / np.sqrt(array_stats.ess(values.reshape(chains, -1), method="mean")))


def exact_loo(first_seed: int, runs: int) -> None:
    dataset = load_sample("class28")
    full, rows = analyse(dataset, ModelSpec(), "nuts", first_seed), []
    psis = leave_one_out(full).tables["loo_by_student"]
    for student in np.flatnonzero(full.fit.present)[:runs]:
        answers = dataset.responses.answers.copy()
        own = full.fit.model.mixture(Patterns.of(answers[[student]]))
        answers[student] = MISSING
        others = replace(dataset, responses=replace(dataset.responses, answers=answers))
        refit = analyse(others, ModelSpec(), "nuts", first_seed + 1 + int(student)).trusted_fit
        (held_out,), (within,) = log_likelihoods(refit, own), log_likelihoods(full.fit, own)
        errors = _error_of_log_mean(held_out, refit.draws.chains), _error_of_log_mean(-within, full.fit.draws.chains)
        exact = logsumexp(held_out) - np.log(len(held_out))
        rows.append((exact, psis.elpd_loo[student], psis.pareto_k[student], np.hypot(*errors)))
    table = pd.DataFrame(rows, columns=["exact", "psis", "k", "error"])
    kept = table[table.k < HIGH_PARETO_K]
    gap = (kept.psis - kept.exact).abs()
    print(
        f"{len(kept)} of {len(table)} students have k < {HIGH_PARETO_K}. Their sum: PSIS {kept.psis.sum():.2f}, exact "
        f"{kept.exact.sum():.2f}, Monte Carlo error {np.linalg.norm(kept.error):.2f}. Largest gap {gap.max():.3f}, "
        f"largest in errors {(gap / kept.error).max():.1f}; {(gap < 2 * kept.error).sum()} are within two errors."
    )


def with_wrong_entry(qmatrix: QMatrix, rng: np.random.Generator) -> QMatrix:
    """Flips one entry, of those whose flip leaves the item a skill."""
    needs = qmatrix.needs.copy()
    item, skill = rng.permutation(np.argwhere(~needs | (needs.sum(axis=1, keepdims=True) > 1)))[0]
    needs[item, skill] ^= True
    return replace(qmatrix, needs=needs)


def qmatrix_trial(seed: int, method: str, students: int = 1000, questions: str = "open") -> dict[str, bool]:
    responses, truth, _ = classroom(seed, questions, students)
    wrong = with_wrong_entry(truth, np.random.default_rng(seed))
    fits = (analyse(Dataset("Class", responses, given), ModelSpec(), method) for given in (truth, wrong))
    clean, mended = (validate_qmatrix(fit).tables["suggested_qmatrix"].iloc[:, 1:] == truth.needs for fit in fits)
    return {
        "wrong item mended": bool(mended[(wrong.needs != truth.needs).any(axis=1)].all(axis=None)),
        "whole matrix right": bool(mended.all(axis=None)),
        "clean run changed": not clean.all(axis=None),
    }


def qmatrix(first_seed: int, runs: int) -> None:
    rows = {}
    for method, students, questions, count in (
        ("ml", 1000, "open", runs),
        ("nuts", 1000, "open", runs // 20),
        ("ml", 1000, "four-option", runs // 2),
        ("ml", 28, "open", runs // 2),
    ):
        trials = pd.DataFrame([qmatrix_trial(first_seed + n, method, students, questions) for n in range(count)])
        rows[f"{students}, {questions}, {method}"] = {"runs": count, **trials.mean().to_dict()}
    print(pd.DataFrame(rows).T.round(3).to_string())


def large(first_seed: int, runs: int) -> None:
    """Seconds of processor time for each check of a maximum-likelihood fit."""
    for students, items in ((100_000, 30), (2000, 1000)):
        dataset = Dataset.simulated(simulate(Design(ModelSpec(), students, balanced_qmatrix(4, items)), first_seed))
        results = analyse(dataset, ModelSpec(), "ml")
        seconds = {}
        for name in CHECKS:
            began = time.process_time()
            if check(results, [name])[name].tables:
                seconds[name] = round(time.process_time() - began, 1)
        print(f"{students:,} students, {items:,} items: {seconds}")


STUDIES = {"alarms": (alarms, 90), "loo": (exact_loo, 28), "qmatrix": (qmatrix, 200), "large": (large, 1)}

if __name__ == "__main__":
    run_studies(__doc__, STUDIES, first_seed=5000)
