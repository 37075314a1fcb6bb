"""The largest problems, and every model on a small and a large data set, timed through `cdm fit`."""

import json
import subprocess
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.classrooms import classroom
from benchmarks.running import run_timings
from benchmarks.speed import command_line_fit, simulated, simulated_on
from cdm_core.analysis.components import principal_components
from cdm_core.choices import DIAGNOSTIC_MODELS, MODELS
from cdm_core.data import QMatrix, csv_bytes
from cdm_core.datasets import Dataset, load_sample
from cdm_core.models.designs import balanced_qmatrix


def run(data: Dataset, *options: str) -> tuple[dict[str, Any], np.ndarray]:
    """The figures of one fit, and its students' probabilities."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "mixed-membership" in options:
            (folder / "groups.csv").write_bytes(csv_bytes(principal_components(data.responses, 3).loadings.iloc[:, :2]))
            options += ("--groups", "groups.csv")
        try:
            seconds, peak = command_line_fit(data, folder, *options)
        except subprocess.CalledProcessError as failure:
            return {"method": next(line for line in failure.stderr.splitlines() if "cdm:" in line)[:160]}, np.empty(0)
        method = json.loads((folder / "out" / "summary.json").read_text())["method"]
        probabilities = pd.read_csv(folder / "out" / "students.csv").iloc[:, 2:].to_numpy()
    return {"method": method, "seconds": seconds, "peak_mb": peak}, probabilities


def models(seed: int) -> pd.DataFrame:
    """Every model at its default settings"""
    inputs = {"class of 30": Dataset("class", *classroom(seed, students=30)[:2]), "ecpe": load_sample("ecpe")}
    rows = []
    for model in MODELS:
        options = ("--model", model) if model in DIAGNOSTIC_MODELS else ("--model", model, "--classes", "3")
        rows += [{"model": model, "data": name, **run(data, *options)[0]} for name, data in inputs.items()]
    return pd.DataFrame(rows)


def many_students(seed: int) -> pd.DataFrame:
    """40 items and 6 skills"""
    tenth = simulated(10_000, 40, 6, seed)
    (approximate, ours), (nuts, exact) = (run(tenth, "--method", method) for method in ("approximate", "nuts"))
    return pd.DataFrame(
        [
            {"students": 100_000, **run(simulated(100_000, 40, 6, seed))[0]},
            {"students": 10_000, **approximate, "largest_difference_from_nuts": np.abs(ours - exact).max()},
            {"students": 10_000, **nuts},
        ]
    )


def _tangled_qmatrix(seed: int) -> QMatrix:
    """Each of 25 questions needs one to four of 15 skills, as in published analyses of TIMSS."""
    rng, quiz = np.random.default_rng(seed), balanced_qmatrix(15, 25)
    return replace(quiz, needs=quiz.needs | (rng.random(quiz.needs.shape).argsort() < rng.integers(4, size=(25, 1))))


def _against_truth(data: Dataset, *options: str) -> dict[str, Any]:
    figures, probabilities = run(data, *options)
    if data.simulation and probabilities.size:
        errors = pd.Series((probabilities - data.simulation.traits).ravel())
        bands = errors.groupby(np.minimum(probabilities.ravel() * 10, 9).astype(int))
        gaps = bands.mean().abs()
        figures |= {"mean_gap": np.average(gaps, weights=bands.size()), "worst_gap": gaps.max()}
        figures["brier"] = errors.pow(2).mean()
    return figures


def many_skills(seed: int) -> pd.DataFrame:
    """25 items and 15 skills. A gap is between the mean probability and the true rate, in ten bands of probability"""
    rows = []
    for students, structure, quiz in product((700, 30), ("higher-order", "independent"), ("tangled", "one skill each")):
        qmatrix = _tangled_qmatrix(seed) if quiz == "tangled" else balanced_qmatrix(15, 25)
        data = simulated_on(qmatrix, students, seed, structure)
        problem = {"students": students, "structure": structure, "quiz": quiz}
        rows.append(problem | _against_truth(data, "--structure", structure))
        if rows[-1]["method"] == "approximate":  # even the exact posterior leaves gaps on one data set
            rows.append(problem | _against_truth(data, "--structure", structure, "--method", "nuts"))
    return pd.DataFrame(rows)


if __name__ == "__main__":
    run_timings(__doc__, {"models": models, "students": many_students, "skills": many_skills})
