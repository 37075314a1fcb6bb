"""One run of Stan's NUTS sampler at a time, each starting where the last one ended."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cmdstanpy import CmdStanMCMC, CmdStanModel, write_stan_json

from cdm_core.arrays import Floats
from cdm_core.engine.metric import inverse_metric
from cdm_core.engine.stan import counting_rows, explaining_failure
from cdm_core.models.items import StanValues

_SAMPLER_COLUMNS = 7  # before the parameters in Stan's diagnostic file


@dataclass(frozen=True, eq=False)
class Run:
    variables: dict[str, Floats]  # chains by draws by the variable's own shape
    divergences: int

    def followed_by(self, more: "Run") -> "Run":
        joined = {name: np.hstack([values, more.variables[name]]) for name, values in self.variables.items()}
        return Run(joined, self.divergences + more.divergences)

    @property
    def length(self) -> int:
        return next(iter(self.variables.values())).shape[1]

    def pooled(self, most: int) -> dict[str, Floats]:
        """Chain after chain, with at most so many evenly spaced draws of each."""
        kept = slice(None) if most >= self.length else np.linspace(0, self.length - 1, most).astype(int)
        return {name: values[:, kept].reshape(-1, *values.shape[2:]) for name, values in self.variables.items()}


class Chains:
    def __init__(self, executable: Path, data: StanValues, starts: list[StanValues], seed: int, folder: Path) -> None:
        self._program = CmdStanModel(exe_file=executable)
        self._folder = folder
        self._positions = starts
        self._seeds = np.random.default_rng(seed)
        self.size = sum(np.size(values) for values in starts[0].values())
        self._metric: Floats = np.ones(self.size)
        self._step_size = 0.2
        write_stan_json(str(folder / "data.json"), data)

    def tune(self, draws: int, max_depth: int, acceptance: float, report: Callable[[float], None]) -> float:
        """A pilot run that improves the metric. Returns how many leapfrog steps a draw took in it."""
        with self._sample(15, draws, acceptance, max_depth, report, save_diagnostics=True) as (fit, _):
            rows = np.stack([_numbers(Path(path)) for path in fit.diagnostic_files or ()])
            positions = rows[..., _SAMPLER_COLUMNS : _SAMPLER_COLUMNS + self.size]
            self._metric = inverse_metric(positions, rows[..., -self.size :])
            return float(fit.method_variables()["n_leapfrog__"].mean())

    def sample(self, draws: int, acceptance: float, report: Callable[[float], None]) -> Run:
        with self._sample(50, draws, acceptance, 10, report, save_diagnostics=False) as (fit, variables):
            return Run(variables, int(fit.method_variables()["divergent__"].sum()))

    @contextmanager
    def _sample(
        self,
        warmup: int,
        draws: int,
        acceptance: float,
        max_depth: int,
        report: Callable[[float], None],
        save_diagnostics: bool,
    ) -> Iterator[tuple[CmdStanMCMC, dict[str, Floats]]]:
        chains, output = len(self._positions), self._folder / "output"
        metric_file = str(self._folder / "metric.json")
        write_stan_json(metric_file, {"inv_metric": self._metric})
        with explaining_failure(), counting_rows(output, lambda rows: report(min(rows / (chains * draws), 1))):
            fit = self._program.sample(
                self._folder / "data.json",
                chains=chains,
                parallel_chains=chains,  # a queued chain would start after an interrupt
                inits=self._positions,
                seed=int(self._seeds.integers(2**31)),
                metric="dense_e" if self._metric.ndim == 2 else "diag_e",
                inv_metric=metric_file,
                step_size=self._step_size,
                # The warm-up adapts the step size alone and keeps our metric.
                iter_warmup=warmup,
                adapt_init_phase=0,
                adapt_metric_window=0,
                adapt_step_size=warmup,
                adapt_delta=acceptance,
                iter_sampling=draws,
                max_treedepth=max_depth,
                output_dir=output,
                save_diagnostics=save_diagnostics,
                show_progress=False,
            )
        variables = {
            name: values.reshape(chains, draws, *values.shape[1:]) for name, values in fit.stan_variables().items()
        }
        self._positions = [
            {name: variables[name][chain, -1] if name in variables else [] for name in start}
            for chain, start in enumerate(self._positions)
        ]
        self._step_size = float(np.median(fit.method_variables()["stepsize__"]))
        yield fit, variables
        shutil.rmtree(output)


def _numbers(path: Path) -> Floats:
    with path.open() as lines:
        return np.loadtxt((line for line in lines if not line.startswith(("#", "lp__"))), delimiter=",")
