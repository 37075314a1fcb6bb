"""Rank-normalised split R-hat and bulk ESS (Vehtari and others, 2021), for many parameters at once.

arviz-stats gives the same figures, but takes longer to import than a small fit takes to sample.
"""

import numpy as np
from scipy.special import ndtri

from cdm_core.arrays import Floats


def rhat_and_bulk_ess(draws: Floats) -> tuple[Floats, Floats]:
    """`draws` is parameters by chains by draws. Both are NaN for a parameter that never moved."""
    half = draws.shape[2] // 2
    split = np.concatenate([draws[..., :half], draws[..., -half:]], axis=1)
    bulk = _normal_scores(split)
    tails = _normal_scores(np.abs(split - np.median(split, axis=(1, 2), keepdims=True)))
    with np.errstate(all="ignore"):
        return np.maximum(_rhat(bulk), _rhat(tails)), _ess(bulk)


def _normal_scores(split: Floats) -> Floats:
    """Of each draw's rank among all chains. Ties share their mean rank."""
    pooled = split.reshape(len(split), -1)
    size, order = pooled.shape[1], pooled.argsort(axis=1)
    rises, place = np.diff(np.take_along_axis(pooled, order, axis=1)) > 0, np.arange(size - 1, dtype=np.int32)
    first_plus_last = np.zeros(pooled.shape, dtype=np.int32)  # of the places that a run of ties fills
    first_plus_last[:, 1:] += np.maximum.accumulate(rises * (place + 1), axis=1)
    first_plus_last[:, :-1] += np.minimum.accumulate(np.where(rises, place, size - 1)[:, ::-1], axis=1)[:, ::-1]
    first_plus_last[:, -1] += size - 1
    scores = np.empty(pooled.shape)
    by_rank = ndtri((np.arange(2 * size - 1) / 2 + 5 / 8) / (size + 1 / 4))
    np.put_along_axis(scores, order, by_rank[first_plus_last], axis=1)
    return scores.reshape(split.shape)


def _variances(split: Floats) -> tuple[Floats, Floats]:
    """Within chains, and over all of them."""
    length = split.shape[2]
    within = split.var(axis=2, ddof=1).mean(axis=1)
    return within, within * (length - 1) / length + split.mean(axis=2).var(axis=1, ddof=1)


def _rhat(split: Floats) -> Floats:
    within, overall = _variances(split)
    return np.sqrt(overall / within)


def _ess(split: Floats) -> Floats:
    n_parameters, chains, length = split.shape
    within, overall = _variances(split)
    spectrum = np.fft.rfft(split - split.mean(axis=2, keepdims=True), 2 * length)
    autocovariance = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1))[:, :length] / length
    correlation = 1 - (within[:, None] - autocovariance) / overall[:, None]
    correlation[:, 0] = 1
    # Geyer's rule: lags are summed in pairs, for as long as the pairs are positive, and made to fall.
    pairs = correlation[:, : (length - 1) // 2 * 2].reshape(n_parameters, -1, 2).sum(axis=2)
    counted = np.logical_and.accumulate(pairs[:, :-1] > 0, axis=1)
    next_lag = correlation[np.arange(n_parameters), 2 * counted.sum(axis=1)]
    time = 2 * (np.minimum.accumulate(pairs[:, :-1], axis=1) * counted).sum(axis=1) - 1 + np.maximum(next_lag, 0)
    return chains * length / np.maximum(time, 1 / np.log10(chains * length))
