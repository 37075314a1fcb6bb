"""Fits a model to answers."""

import time
from dataclasses import dataclass
from typing import Any

from cdm_core import limits
from cdm_core.arrays import Bools, one_blas_thread
from cdm_core.choices import METHODS
from cdm_core.data.qmatrix import QMatrix
from cdm_core.data.responses import Responses
from cdm_core.engine.convergence import Approximation, Convergence
from cdm_core.engine.em import Em
from cdm_core.engine.planning import plan
from cdm_core.engine.scratch import avoid_commas
from cdm_core.errors import InputError
from cdm_core.models.assemble import assemble
from cdm_core.models.mixture import Patterns
from cdm_core.models.model import Draws, Model
from cdm_core.models.spec import ModelSpec
from cdm_core.progress import Progress, part_of, silent


@dataclass(frozen=True, eq=False)
class Fit:
    responses: Responses
    qmatrix: QMatrix | None
    model: Model
    draws: Draws
    method: str
    seed: int
    converged: bool
    seconds: float
    convergence: Convergence | None = None  # from NUTS
    log_likelihood: float | None = None  # from ML
    approximation: Approximation | None = None

    @property
    def spec(self) -> ModelSpec:
        return self.model.spec

    @property
    def present(self) -> Bools:
        return self.responses.present


def prepare(responses: Responses, qmatrix: QMatrix | None, spec: ModelSpec) -> tuple[Model, Patterns]:
    """The model and the data that it will see. Refuses what cannot be fitted."""
    if spec.is_diagnostic and qmatrix and qmatrix.items != responses.items:
        raise InputError("The Q-matrix must list the questions of the answers, in the same order.")
    model = assemble(spec, responses.items, responses.categories, qmatrix)
    patterns = Patterns.of(responses.answers[responses.present])
    limits.refuse_above(
        limits.MAX_PATTERNS_TIMES_CLASSES,
        len(patterns.counts) * len(model.mixture_space.class_sizes),
        "distinct answer patterns × distinguishable classes",
        "Use fewer skills, classes or students.",
    )
    return model, patterns


def run_fit(
    responses: Responses,
    qmatrix: QMatrix | None,
    spec: ModelSpec,
    method: str = "auto",
    seed: int = 1,
    progress: Progress = silent,
) -> Fit:
    if method not in METHODS:
        raise InputError(f"The method “{method}” is not one of: {', '.join(METHODS)}.")
    if seed < 0:
        raise InputError("The seed must be zero or more.")
    began = time.perf_counter()
    model, patterns = prepare(responses, qmatrix, spec)
    planned, mixture = plan(model, patterns, method), model.mixture(patterns)

    unlabelled = progress
    if planned.is_long:
        progress = part_of(unlabelled, f"About {planned.wait} in all", 0, 1)

    def finished(draws: Draws, used: str, converged: bool, **evidence: Any) -> Fit:
        skills = qmatrix if spec.is_diagnostic else None
        return Fit(responses, skills, model, draws, used, seed, converged, time.perf_counter() - began, **evidence)

    with one_blas_thread():
        if method == "ml":
            best = Em(model, mixture, regularised=False).optima(progress)[0]
            draws = model.as_draws(best.estimate)
            return finished(draws, "ml", best.converged, log_likelihood=float(best.expected.log_likelihood))

        avoid_commas()
        from cdm_core.engine import laplace, nuts  # ML needs no cmdstanpy

        em = Em(model, mixture, regularised=True)
        optima = em.optima(lambda message, done: progress("Finding starting points", 0.05 * done))
        if planned.method == "approximate":
            draws, check = laplace.approximate(model, mixture, optima, planned.approximate_draws, seed, progress)
            if check.passed or method == "approximate":
                return finished(draws, "approximate", check.passed, approximation=check)
            wait = plan(model, patterns, "nuts").wait
            progress = part_of(unlabelled, f"The approximation failed its check, so this will take about {wait}", 0, 1)
        draws, convergence = nuts.sample(model, mixture, optima, seed, progress)
        return finished(draws, "nuts", convergence.converged, convergence=convergence)
