"""Simulation-based calibration: draw parameters from the prior, simulate, fit, and compare with the truth.

Fits that did not converge are counted, and their draws stay in every figure.
"""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kstest

from cdm_core.analysis.recovery import discrepancies
from cdm_core.arrays import Floats
from cdm_core.engine.fit import Fit, run_fit
from cdm_core.models.designs import balanced_qmatrix
from cdm_core.models.mixture import Patterns
from cdm_core.models.simulate import Design, simulate
from cdm_core.models.spec import ModelSpec

_QUIZ = Design(ModelSpec(), students=100, qmatrix=balanced_qmatrix(3, 10))
_GROUPS = tuple((f"Item {n + 1}", str(n % 3 + 1)) for n in range(12))
_PREREQUISITE = (("Skill 1", "Skill 2"),)

DESIGNS = {
    "dina": _QUIZ,
    "dino, independent": replace(_QUIZ, spec=ModelSpec(model="dino", structure="independent")),
    "additive, higher-order": replace(_QUIZ, spec=ModelSpec(model="additive", structure="higher-order")),
    "lcdm, hierarchy": replace(_QUIZ, spec=ModelSpec(model="lcdm", structure="hierarchy", hierarchy=_PREREQUISITE)),
    "lca": Design(ModelSpec(model="lca", classes=3), students=100, items=8, categories=3),
    "lca, anchored": Design(ModelSpec(model="lca", groups=_GROUPS), students=100),
    "ordered-lca": Design(ModelSpec(model="ordered-lca", classes=3), students=100),
    "mixed-membership": Design(ModelSpec(model="mixed-membership", groups=_GROUPS), students=60),
}


def _log_likelihoods(fit: Fit, probabilities: Floats, shares: Floats) -> Floats:
    patterns = Patterns.of(fit.responses.answers)
    probabilities, shares = fit.model.mixture_terms(probabilities, shares)
    by_class = fit.model.mixture_space.by_class(shares)
    return fit.model.mixture(patterns).posterior(probabilities, by_class)[1] @ patterns.counts


def replication(design: Design, seed: int) -> tuple[dict[str, Any], pd.DataFrame]:
    simulation = simulate(design, seed, from_prior=True)
    fit = run_fit(simulation.responses, simulation.qmatrix, design.spec, seed=seed)
    truth, thinned = simulation.parameters, slice(None, None, len(fit.draws) // 200)
    sampled = _log_likelihoods(fit, fit.draws.probabilities[thinned], fit.draws.shares[thinned])
    below = (sampled < _log_likelihoods(fit, truth.probabilities, truth.shares)).sum()
    rank = (below + np.random.default_rng(seed).random()) / (len(sampled) + 1)
    return {"failed": not fit.converged, "rank": rank, "seconds": fit.seconds}, discrepancies(
        fit, simulation.model, truth
    )


def calibrate(design: Design, replications: int) -> dict[str, float]:
    rows, tables = zip(*(replication(design, seed) for seed in range(replications)), strict=True)
    fits, values = pd.DataFrame(rows), pd.DataFrame(pd.concat(tables))
    prior_error = values.reference - values.groupby(["kind", "name"]).reference.transform("mean")
    return {
        "fits": len(fits),
        "failed": fits.failed.sum(),
        "coverage": values.reference.between(values.lower, values.upper).mean(),
        "uniform_rank_p": kstest(fits["rank"], "uniform").pvalue,
        "error_to_prior": np.sqrt(np.square(values.discrepancy).sum() / np.square(prior_error).sum()),
        "seconds": fits.seconds.mean(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=DESIGNS, action="append", help="default: all")
    parser.add_argument("--replications", type=int, default=200)
    arguments = parser.parse_args()
    for name in arguments.model or DESIGNS:
        figures = calibrate(DESIGNS[name], arguments.replications)
        print(f"{name:24}", "  ".join(f"{key} {value:.3g}" for key, value in figures.items()), flush=True)
