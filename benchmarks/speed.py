"""Every speed ratio, from one run. Run it on an idle computer."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from cmdstanpy import CmdStanModel

import cdm_core
from benchmarks import baselines
from benchmarks.running import run_timings
from cdm_core.analysis.people import score_own_students
from cdm_core.api import fit
from cdm_core.arrays import one_blas_thread
from cdm_core.data import QMatrix, csv_bytes
from cdm_core.datasets import Dataset, load_sample
from cdm_core.engine import build
from cdm_core.engine.em import Em
from cdm_core.engine.fit import prepare, run_fit
from cdm_core.models.designs import balanced_qmatrix, with_random_items
from cdm_core.models.priors import PRESETS
from cdm_core.models.simulate import Design, simulate
from cdm_core.models.spec import ModelSpec
from cdm_core.resources import SAMPLE_DATA

CASE_STUDY = ModelSpec(prior=PRESETS["case-study"])


def simulated(students: int, items: int, skills: int, seed: int) -> Dataset:
    return simulated_on(balanced_qmatrix(skills, items), students, seed, "higher-order")


def simulated_on(qmatrix: QMatrix, students: int, seed: int, structure: str) -> Dataset:
    rates = np.random.default_rng(seed).uniform(0.35, 0.7, len(qmatrix.skills))
    design = Design(ModelSpec(structure=structure), students, qmatrix, skill_rates=rates)
    return Dataset.simulated(simulate(with_random_items(design, (0.05, 0.3), (0.05, 0.25), seed), seed))


def command_line_fit(data: Dataset, folder: Path, *options: str) -> tuple[float, float]:
    """Runs `cdm fit` into folder/out. Returns its seconds and the peak megabytes of its largest process."""
    (folder / "answers.csv").write_bytes(csv_bytes(data.responses.to_frame()))
    if data.qmatrix:
        (folder / "skills.csv").write_bytes(csv_bytes(data.qmatrix.to_frame()))
        options += ("--qmatrix", "skills.csv")
    compileall.compile_dir(Path(cdm_core.__file__).parent, quiet=1)  # as an installation does
    # The peak of a child forked from this large process would count this one's memory, so a small one forks it.
    measure = "import resource, subprocess, sys, time; began = time.perf_counter(); subprocess.run(sys.argv[1:], "
    measure += "check=True); print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", measure, sys.executable, "-m", "cdm_core", "fit", "answers.csv", "--out", "out"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    ran = subprocess.run([*command, *options], cwd=folder, env=environment, capture_output=True, text=True, check=True)
    seconds, kilobytes = map(float, ran.stdout.split())
    return seconds, kilobytes / 1024


def timed(work: Callable[[], Any], repeats: int = 5) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return median(once() for _ in range(repeats))


def sampling(seed: int) -> pd.DataFrame:
    """Smallest bulk ESS of any slip or guess per second: the whole cdm fit, and the yardstick"""
    rows = []
    inputs = {
        "ecpe": load_sample("ecpe"),
        "fraction20": load_sample("fraction20"),
        "1,000 × 27": simulated(1000, 27, 4, seed),
    }
    for name, data in inputs.items():
        for number in range(1, 6):
            with tempfile.TemporaryDirectory() as folder:
                seconds, peak = command_line_fit(data, Path(folder), "--prior", "case-study", "--seed", str(number))
                ess = pd.read_csv(Path(folder) / "out" / "items.csv").ess_bulk.min()
            yardstick = baselines.yardstick_ess_per_second(data, number)
            rows.append(
                {"data": name, "seconds": seconds, "peak_mb": peak, "ours": ess / seconds, "yardstick": yardstick}
            )
    medians = pd.DataFrame(rows).groupby("data", sort=False, as_index=False).median()
    return medians.assign(ratio=medians.ours / medians.yardstick)


def _gradient_seconds(data: Dataset, trajectories: int) -> float:
    model, patterns = prepare(data.responses, data.qmatrix, CASE_STUDY)
    mixture = model.mixture(patterns)
    best = Em(model, mixture, regularised=True).optima()[0]
    start = model.stan_start(mixture, best.estimate, np.random.default_rng(0))
    program = CmdStanModel(exe_file=build.executable("monotone"))
    return baselines.gradient_seconds(program, model.stan_data(mixture, best.expected), start, trajectories)


def gradient(seed: int) -> pd.DataFrame:
    """One gradient"""
    data = load_sample("fraction15")
    ours, loop = _gradient_seconds(data, 500), baselines.plain_loop_gradient_seconds(data)
    return pd.DataFrame(
        [{"data": "fraction15", "ours_us": 1e6 * ours, "plain_loop_us": 1e6 * loop, "ratio": loop / ours}]
    )


def dina_ml(seed: int) -> pd.DataFrame:
    """ML for DINA: to the estimates and each student's probabilities, and with all tables"""

    def row(name: str) -> dict[str, Any]:
        data = load_sample(name)
        ours, with_tables = timed(lambda: fit(data, method="ml")), timed(lambda: fit(data, method="ml").tables())
        theirs = baselines.din_seconds(SAMPLE_DATA / name, fit(data, method="ml").summary["log_likelihood"])
        return {
            "data": name,
            "ours_s": ours,
            "with_tables_s": with_tables,
            "din_s": theirs,
            "ratio": theirs and theirs / ours,
        }

    return pd.DataFrame([row(name) for name in ("fraction15", "fraction20", "ecpe", "timss07")])


def latent_class_ml(seed: int, classes: int = 3, starts: int = 20) -> pd.DataFrame:
    """ML for three latent classes from 20 starts"""

    def row(name: str) -> dict[str, Any]:
        data = load_sample(name)

        def ours() -> float:
            model, patterns = prepare(data.responses, None, ModelSpec(model="lca", classes=classes))
            best = Em(model, model.mixture(patterns), False).optima(starts=starts)[0]
            return float(best.expected.log_likelihood)

        seconds = timed(ours)
        theirs, their_best = baselines.stepmix_run(data, classes, starts) or (np.nan, np.nan)
        return {
            "data": name,
            "ours_s": seconds,
            "stepmix_s": theirs,
            "ratio": theirs / seconds,
            "gain_in_log_likelihood": ours() - their_best,
        }

    return pd.DataFrame([row(name) for name in ("carcinoma", "gss82", "ecpe")])


def growth(seed: int) -> pd.DataFrame:
    """Growth of each cost with ten times the data"""

    def costs(students: int, items: int) -> pd.Series:
        data = simulated(students, items, 4, seed)
        tracemalloc.start()
        fitted = run_fit(data.responses, data.qmatrix, CASE_STUDY, "approximate")
        score_own_students(fitted)
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        mixture = fitted.model.mixture(prepare(data.responses, data.qmatrix, CASE_STUDY)[1])
        point = fitted.draws.probabilities[0], fitted.model.space.by_class(fitted.draws.shares[0])
        with one_blas_thread():
            step = timed(lambda: mixture.expected(*point), 21)
        after = timed(lambda: score_own_students(fitted), 3)
        return pd.Series(
            {"python_memory": memory, "gradient": _gradient_seconds(data, 20), "em_step": step, "after_fit": after}
        )

    base = costs(2000, 30)
    return pd.DataFrame(
        [{"from 2,000 × 30 to": f"{n:,} × {i}", **dict(costs(n, i) / base)} for n, i in ((20_000, 30), (2000, 300))]
    )


PARTS = {"sampling": sampling, "gradient": gradient, "dina-ml": dina_ml, "lca-ml": latent_class_ml, "growth": growth}

if __name__ == "__main__":
    run_timings(__doc__, PARTS)
