"""Leaving out one student at a time, by importance sampling (Vehtari, Gelman and Gabry, 2017)."""

import numpy as np

from cdm_core.arrays import Floats

HIGH_PARETO_K = 0.7
_EVEN_WEIGHTS = 0.3  # effective share of the draws, above which smoothing moves an elpd by about 0.002 at most


def pointwise_elpd(log_likelihood: Floats) -> Floats:
    """`log_likelihood` is patterns by draws, each for one student who gave that pattern."""
    return elpd_and_pareto_k(log_likelihood, at_least=0)[0]


def elpd_and_pareto_k(log_likelihood: Floats, at_least: int) -> tuple[Floats, Floats]:
    """Smooths every row whose weights are uneven, and `at_least` the so many least even. The others get no k."""
    lowest = log_likelihood.min(axis=1)
    weights = np.exp(lowest[:, None] - log_likelihood)
    mean = weights.mean(axis=1)
    elpd, pareto_k = lowest - np.log(mean), np.full(len(mean), np.nan)
    evenness = mean**2 / np.square(weights).mean(axis=1)
    smoothed = evenness < _EVEN_WEIGHTS
    smoothed[np.argsort(evenness)[:at_least]] = True
    smoothed &= evenness < 1 - 1e-12  # equal weights have no tail to fit
    if smoothed.any():
        from arviz_stats.base import array_stats  # slow to import

        with np.errstate(all="ignore"):
            elpd[smoothed], pareto_k[smoothed], _ = array_stats.loo(log_likelihood[smoothed][:, None])
    return elpd, pareto_k
