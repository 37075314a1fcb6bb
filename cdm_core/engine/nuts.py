"""Samples a posterior until it has converged, within a bound."""

from collections.abc import Callable
from itertools import cycle, islice

import numpy as np

from cdm_core.engine import build
from cdm_core.engine.chains import Chains, Run
from cdm_core.engine.convergence import Convergence, diagnose
from cdm_core.engine.em import Em, Optimum, rivals
from cdm_core.engine.scratch import scratch_folder
from cdm_core.models.mixture import Mixture
from cdm_core.models.model import Draws, Model
from cdm_core.models.priors import Beta
from cdm_core.models.spec import ModelSpec
from cdm_core.progress import Progress

CHAINS = 4
DRAWS = 1000  # per chain, to begin with
_MOST_DRAWS = 16_000
_MOST_VALUES = 50_000_000  # draws times parameters, over all chains
_CAUTIOUS_TARGETS = (0.95, 0.99)
_AMPLE_PEOPLE = 300
_HOPELESS_RHAT = 1.2
_STEPS_WHEN_TUNED = 24


def _first_acceptance_target(spec: ModelSpec, people: int) -> float:
    """The nearer to normal the posterior, the longer the steps. Our short warm-up overshoots by about 0.1."""
    if not spec.is_diagnostic or people < _AMPLE_PEOPLE:
        return 0.8
    prior = spec.prior  # one that is learned has stiff tails, in which longer steps diverge
    is_fixed = isinstance(prior.guess, Beta) and isinstance(prior.slip, Beta) and not prior.learn_level
    return 0.62 if is_fixed and spec.model in ("dina", "dino") and spec.structure == "free" else 0.7


def sample(
    model: Model, mixture: Mixture, optima: list[Optimum], seed: int, progress: Progress
) -> tuple[Draws, Convergence]:
    executable = build.executable(model.stan_program, progress)
    rng = np.random.default_rng(seed)
    em = Em(model, mixture, regularised=True)
    best = optima[0]
    # Chains start at rival optima, if there are any, so that R-hat can see a second mode.
    origins = islice(cycle(rivals(optima)), CHAINS)
    starts = [model.stan_start(mixture, em.scattered(origin, rng), rng) for origin in origins]

    def judge(run: Run) -> tuple[Draws, Convergence]:
        progress("Checking that the runs agree", 0.9)
        variables = run.pooled(_MOST_VALUES // (CHAINS * len(model.space.traits)))  # a draw holds every profile's share
        draws = model.from_stan(variables, CHAINS, best.estimate, rng)
        return draws, diagnose(*model.monitored(draws), CHAINS, run.divergences)

    def reporter(message: str, start: float, end: float) -> Callable[[float], None]:
        progress(message, start)
        return lambda done: progress(message, start + (end - start) * done)

    first = _first_acceptance_target(model.spec, len(mixture.patterns.of_student))
    with scratch_folder() as folder:
        chains = Chains(executable, model.stan_data(mixture, best.expected), starts, seed, folder)
        most_draws = min(_MOST_DRAWS, max(2 * DRAWS, _MOST_VALUES // (CHAINS * chains.size)))
        chains.tune(30, 5, first, reporter("Warming up", 0.05, 0.1))
        if chains.tune(80, 6, first, reporter("Warming up", 0.1, 0.2)) > _STEPS_WHEN_TUNED:
            chains.tune(150, 7, first, reporter("Warming up", 0.2, 0.25))

        for acceptance in (first, *_CAUTIOUS_TARGETS):
            is_retry, is_last = acceptance != first, acceptance == _CAUTIOUS_TARGETS[-1]
            message = "Weighing the answers again, in smaller steps" if is_retry else "Weighing the answers"
            if is_retry:
                chains.tune(300, 7, first, reporter(message, 0.1, 0.25))
            run = chains.sample(DRAWS, acceptance, reporter(message, 0.25, 0.9))
            while is_last or not run.divergences:
                draws, convergence = judge(run)
                length = run.length
                stuck = length >= 4 * DRAWS and convergence.max_rhat > _HOPELESS_RHAT
                if convergence.mixed or stuck or 2 * length > most_draws:
                    return draws, convergence
                more = chains.sample(length, acceptance, reporter("Weighing the answers for longer", 0.25, 0.9))
                run = run.followed_by(more)
    raise AssertionError("the last acceptance target always returns")
