"""Power-scaling: how far each posterior moves when the prior, or the likelihood, counts a little more or less."""

import numpy as np
import pandas as pd

from cdm_core.analysis.blocks import log_likelihoods, map_patterns
from cdm_core.analysis.results import Results
from cdm_core.arrays import Floats
from cdm_core.engine.fit import Fit
from cdm_core.lab.log_prior import log_prior
from cdm_core.lab.overlay import bayesian_fit, shown_parameters
from cdm_core.models.mixture import Patterns

THRESHOLD = 0.05
_POWERS = 0.99, 1.01


def power_scaling(results: Results) -> pd.DataFrame:
    """`kind`, `name`, the sensitivity to the `prior` and to the `likelihood`, and a `reading` of the two."""
    fit = bayesian_fit(results)
    table, values = shown_parameters(fit.model, fit.draws)
    by_chain = values.T.reshape(len(table), fit.draws.chains, -1)
    table["prior"] = _sensitivity(by_chain, log_prior(fit))
    table["likelihood"] = _sensitivity(by_chain, log_likelihood(fit))
    by_prior, by_answers = table.prior >= THRESHOLD, table.likelihood >= THRESHOLD
    readings = np.select([by_prior & by_answers, by_prior], ["prior and answers", "mostly the prior"], "steady")
    return table.assign(reading=readings)


def _sensitivity(by_chain: Floats, log_density: Floats) -> Floats:
    from arviz_stats.base import array_stats  # slow to import

    if np.ptp(log_density) < 1e-9:  # any power of a flat prior is the same prior
        return np.zeros(len(by_chain))
    centred = log_density - log_density.mean()
    weights = (np.exp(array_stats.power_scale_lw(centred, power, axis=-1)) for power in _POWERS)
    lower, upper = (
        np.broadcast_to((part / part.sum()).reshape(by_chain.shape[1:]), by_chain.shape) for part in weights
    )
    return array_stats.power_scale_sense(by_chain, lower, upper, *_POWERS)


def log_likelihood(fit: Fit) -> Floats:
    """Of all the answers, for each draw."""
    patterns = Patterns.of(fit.responses.answers[fit.present])
    blocks = map_patterns(fit, patterns, lambda mixture: mixture.patterns.counts @ log_likelihoods(fit, mixture))
    return np.sum(blocks, axis=0)
