"""Stan's Laplace approximation: a normal distribution at the posterior mode, for problems too large for NUTS."""

import numpy as np
from cmdstanpy import CmdStanModel, write_stan_json

from cdm_core.engine import build
from cdm_core.engine.convergence import Approximation
from cdm_core.engine.em import Optimum, rivals
from cdm_core.engine.scratch import scratch_folder
from cdm_core.engine.stan import counting_rows, explaining_failure
from cdm_core.models.mixture import Mixture
from cdm_core.models.model import Draws, Model
from cdm_core.progress import Progress


def approximate(
    model: Model, mixture: Mixture, optima: list[Optimum], n_draws: int, seed: int, progress: Progress
) -> tuple[Draws, Approximation]:
    program = CmdStanModel(exe_file=build.executable(model.stan_program, progress))
    rng, best = np.random.default_rng(seed), optima[0]
    start, stan_seed = model.stan_start(mixture, best.estimate, rng), int(rng.integers(2**31))
    with scratch_folder() as folder, explaining_failure():
        data, output = folder / "data.json", folder / "draws"
        progress("Finding the best fit", 0.2)
        write_stan_json(str(data), model.stan_data(mixture, best.expected))
        mode = program.optimize(
            data,
            jacobian=True,
            inits=start,
            seed=stan_seed,
            output_dir=folder,
            algorithm="lbfgs",
            history_size=50,
            require_converged=False,
        )
        message = "Measuring the uncertainty"
        with counting_rows(output, lambda rows: progress(message, 0.4 + 0.5 * min(rows / n_draws, 1))):
            fit = program.laplace_sample(data, mode, n_draws, seed=stan_seed, output_dir=output)
        densities = fit.method_variables()
        draws = model.from_stan(fit.stan_variables(), 1, best.estimate, rng)
    log_ratio = np.nan_to_num(densities["log_p__"] - densities["log_q__"], nan=-1e6, neginf=-1e6)
    size = sum(np.size(values) for values in start.values())
    return draws, Approximation(float(log_ratio.std()), size, len(rivals(optima)) == 1, bool(mode.converged))
