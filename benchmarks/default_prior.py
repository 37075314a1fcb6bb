"""How often the default prior's verdicts are wrong in small classes, beside the `case-study` preset."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.classrooms import GUESSING, classroom
from benchmarks.running import run_studies
from cdm_core.analysis.people import score_own_students
from cdm_core.engine.fit import run_fit
from cdm_core.models.priors import PRESETS
from cdm_core.models.spec import ModelSpec

PRIORS = ("pooled", "case-study")


def trial(prior: str, seed: int, **design: Any) -> dict[str, Any]:
    responses, qmatrix, has = classroom(seed, **design)
    fit = run_fit(responses, qmatrix, ModelSpec(prior=PRESETS[prior]), seed=seed)
    row = {"prior": prior, **design, "converged": fit.converged, "seconds": fit.seconds}
    if not fit.converged:
        return row
    probability = score_own_students(fit).traits
    confident = np.abs(probability - 0.5) > 0.3
    error = (fit.draws.shares @ fit.model.space.traits).mean(axis=0) - has.mean(axis=0)
    return row | {
        "confident": confident.mean(),
        "confident_and_wrong": (confident & ((probability > 0.5) != has)).mean(),
        "brier": np.square(probability - has).mean(),
        "true_rate": has.mean(),
        "rate_bias": error.mean(),
        "rate_error": np.abs(error).mean(),
    }


def report(title: str, rows: list[dict[str, Any]], by: list[str], columns: list[str]) -> None:
    groups = pd.DataFrame(rows).groupby(by, sort=False)
    table = groups.mean(numeric_only=True).assign(classes=groups.size())
    table["confident_wrong"] = table.confident_and_wrong / table.confident
    print(f"\n{title}\n{table[['classes', 'converged', *columns, 'seconds']].round(3).to_string()}", flush=True)


def verdicts(first_seed: int, classes: int) -> None:
    seeds = range(first_seed, first_seed + classes)
    rows = [trial(prior, seed, questions=kind) for kind in GUESSING for prior in PRIORS for seed in seeds]
    report("Verdicts in classes of 28", rows, ["questions", "prior"], ["confident", "confident_wrong", "brier"])


def levels(first_seed: int, classes: int) -> None:
    rows = [
        trial(prior, seed, skills=skills, mastery=mastery, questions=("open", "four-option")[seed % 2])
        for mastery in (0.2, 0.8)
        for skills in (4, 6, 8)
        for prior in PRIORS
        for seed in range(first_seed, first_seed + classes)
    ]
    columns = ["true_rate", "rate_bias", "rate_error", "confident_wrong"]
    report("Skill rates in weak and strong classes", rows, ["mastery", "skills", "prior"], columns)


def convergence(first_seed: int, classes: int) -> None:
    kinds = list(GUESSING)
    rows = [
        trial("pooled", seed, students=5 + seed % 31, questions=kinds[seed % 3])
        for seed in range(first_seed, first_seed + classes)
    ]
    report("Classes of 5 to 35 students", rows, ["prior"], ["confident_wrong", "brier"])


STUDIES = {"verdicts": (verdicts, 100), "levels": (levels, 10), "convergence": (convergence, 200)}

if __name__ == "__main__":
    run_studies(__doc__, STUDIES, first_seed=1000)
