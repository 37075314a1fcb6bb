"""Whether the draws can be trusted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdm_core.arrays import Floats, map_chunks
from cdm_core.engine.mixing import rhat_and_bulk_ess

MAX_RHAT = 1.01
MIN_ESS = 400
_MOST_MISMATCH = 6
_VALUES_AT_ONCE = 2**16
TOLERATED_DIVERGENCES = 0.001  # of all draws, once smaller steps have been tried


@dataclass(frozen=True, eq=False)
class Convergence:
    table: pd.DataFrame  # parameter, rhat, ess_bulk
    divergences: int
    n_draws: int

    @property
    def max_rhat(self) -> float:
        return float(self.table.rhat.max())

    @property
    def min_ess(self) -> float:
        return float(self.table.ess_bulk.min())

    @property
    def mixed(self) -> bool:
        return self.max_rhat <= MAX_RHAT and self.min_ess >= MIN_ESS

    @property
    def too_many_divergences(self) -> bool:
        return self.divergences > TOLERATED_DIVERGENCES * self.n_draws

    @property
    def converged(self) -> bool:
        return self.mixed and not self.too_many_divergences


@dataclass(frozen=True)
class Approximation:
    """The check of a normal approximation against the exact posterior density."""

    mismatch: float  # sd over the draws of log(exact / approximate); zero if the posterior is normal
    n_parameters: int
    single_mode: bool
    mode_found: bool

    @property
    def most_mismatch(self) -> float:
        """An error of half a posterior sd in every parameter would give the first figure."""
        return min(0.5 * self.n_parameters**0.5, _MOST_MISMATCH)

    @property
    def passed(self) -> bool:
        return self.single_mode and self.mode_found and self.mismatch <= self.most_mismatch


def diagnose(names: list[str], values: Floats, chains: int, divergences: int) -> Convergence:
    """`values` is draws by parameters, chain after chain."""

    def of_columns(some: slice) -> tuple[Floats, Floats]:
        return rhat_and_bulk_ess(np.ascontiguousarray(values[:, some].T).reshape(-1, chains, len(values) // chains))

    rhat, ess = np.hstack(map_chunks(of_columns, len(names), _VALUES_AT_ONCE // len(values)))
    # Chains that never moved give no R-hat, and must not pass for that reason.
    table = {"parameter": names, "rhat": np.nan_to_num(rhat, nan=99, posinf=99), "ess_bulk": np.nan_to_num(ess)}
    return Convergence(pd.DataFrame(table), divergences, len(values))
