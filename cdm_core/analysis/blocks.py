"""Applies a fit to answers a block of patterns and a few draws at a time, so that memory stays bounded."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from cdm_core.arrays import Floats, chunks, map_chunks
from cdm_core.engine.fit import Fit
from cdm_core.models.mixture import Mixture, Patterns
from cdm_core.models.model import Draws
from cdm_core.progress import Progress, silent

_CELLS_AT_ONCE = 2**18
_Block = TypeVar("_Block")


def thinned(fit: Fit, most: float) -> Fit:
    """With evenly spaced draws of the answer probabilities and shares."""
    if most >= len(fit.draws):
        return fit
    kept = np.linspace(0, len(fit.draws) - 1, int(most)).astype(int)
    return replace(fit, draws=Draws(fit.draws.probabilities[kept], fit.draws.shares[kept]))


def map_patterns(
    fit: Fit, patterns: Patterns, work: Callable[[Mixture], _Block], progress: Progress = silent, message: str = ""
) -> list[_Block]:
    model, count = fit.model, len(patterns.counts)

    def on_block(rows: slice) -> _Block:
        progress(message, rows.start / count)
        answers = patterns.answers[rows]
        return work(model.mixture(Patterns(answers, patterns.counts[rows], np.arange(len(answers)))))

    for_threads = min(768, (count + 1) // 2) if len(fit.draws) > 1 else 4096
    size = min(_CELLS_AT_ONCE // len(model.mixture_space.traits), for_threads)
    return map_chunks(on_block, count, max(size, 64))


def draw_blocks(fit: Fit, mixture: Mixture) -> Iterator[tuple[Floats, Floats, Floats]]:
    """The level probabilities, class shares and profile shares of `mixture`."""
    for some in chunks(len(fit.draws), _CELLS_AT_ONCE // (len(mixture.level) * sum(mixture.features.shape))):
        probabilities, shares = fit.model.mixture_terms(fit.draws.probabilities[some], fit.draws.shares[some])
        yield probabilities, fit.model.mixture_space.by_class(shares), shares


def log_likelihoods(fit: Fit, mixture: Mixture) -> Floats:
    """Patterns by draws, with each student's class or memberships integrated out."""
    return np.vstack([mixture.joint(p, shares)[2] for p, shares, _ in draw_blocks(fit, mixture)]).T
