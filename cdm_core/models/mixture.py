"""The mixture likelihood in NumPy, for EM and everything after a fit. Its twin is mixture.stan.

A *level* is one answer distribution of one item. `level[c, i]` says at which level class c meets item i, and
`probabilities[..., level, category]` gives the distributions.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from cdm_core.arrays import Bools, Floats, Ints, chunks, distinct_rows
from cdm_core.data.responses import MISSING

LEFT_OUT = -1  # in place of a level
_SMALLEST = 1e-300
_LOWEST_LOG = -600  # further down are the subnormal numbers, which are very slow, and then zero
_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct rows of a table of answers."""

    answers: Ints
    counts: Ints
    of_student: Ints

    @classmethod
    def of(cls, answers: Ints) -> "Patterns":
        examples, of_student = distinct_rows(answers)
        return cls(answers[examples], np.bincount(of_student), of_student)


@dataclass(frozen=True, eq=False)
class Expected:
    """How the answers and people divide among levels and classes, given some parameter values."""

    answers: Floats  # levels by categories
    classes: Floats
    log_likelihood: Floats


class Mixture:
    """A pattern's log probability in a class is linear in its features, so one product gives them all.

    A feature marks one item's answer in one category other than the first, or its being missing.
    The last feature is always one.
    """

    def __init__(self, patterns: Patterns, level: Ints, possible: Bools) -> None:
        self.patterns = patterns
        self.level = level
        self._possible = possible
        width = possible.shape[1]
        codes = np.where(patterns.answers == MISSING, width, patterns.answers)
        occurs = np.stack([(codes == code).any(axis=0) for code in range(1, width + 1)], axis=1)
        self._item, self._slot = item, slot = np.nonzero(occurs)
        self.features = np.ones((len(codes), len(item) + 1))
        self.features[:, :-1] = codes[:, item] == slot + 1
        self._term = level[:, item] * width + slot  # classes by features, into the flattened contrasts
        starts = np.arange(0, level.size + 1, level.shape[1])
        self._uses = sparse.csr_array((np.ones(level.size), level.ravel(), starts), (len(level), len(possible)))
        self._used_by = self._uses.T

    def posterior(self, probabilities: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Class probabilities (classes, draws, patterns) and log-likelihoods (draws, patterns)."""
        joint, total, log_likelihood = self.joint(probabilities, shares)
        joint *= 1 / total
        return joint, log_likelihood

    def joint(self, probabilities: Floats, shares: Floats, rows: slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """As `posterior`, but with weights and their totals in place of the class probabilities."""
        log_p, log_shares = (np.log(np.maximum(values, _SMALLEST)) for values in (probabilities, shares))
        log_first = log_p[..., 0]
        contrasts = np.zeros_like(log_p)  # the last slot is for a missing answer, whose probability is one
        contrasts[..., :-1] = log_p[..., 1:]
        contrasts -= log_first[..., None]

        n_draws, n_classes = shares.shape
        weights = np.empty((n_classes, n_draws, self.features.shape[1]))
        weights[..., :-1] = contrasts.reshape(n_draws, -1).take(self._term, axis=1).swapaxes(0, 1)
        weights[..., -1] = self._uses @ log_first.T + log_shares.T
        joint = (weights.reshape(n_classes * n_draws, -1) @ self.features[rows].T).reshape(n_classes, n_draws, -1)

        peak: Floats | float = 0.0
        if log_p.min(where=self._possible, initial=0) * self.level.shape[1] + log_shares.min() < _LOWEST_LOG:
            peak = joint.max(axis=0)
            joint -= peak
            np.maximum(joint, _LOWEST_LOG, out=joint)
        total = np.exp(joint, out=joint).sum(axis=0)
        return joint, total, peak + np.log(total)

    def expected(self, probabilities: Floats, shares: Floats) -> Expected:
        """The E step, for one set of values or for several along a first axis."""
        *sets, n_levels, width = probabilities.shape
        probabilities, shares = probabilities.reshape(-1, n_levels, width), shares.reshape(-1, len(self.level))
        n_sets, n_classes = shares.shape
        totals, log_likelihood = np.zeros((n_classes, n_sets, self.features.shape[1])), np.zeros(n_sets)
        for rows in chunks(len(self.features), max(256, _CELLS_AT_ONCE // shares.size)):
            joint, total, by_pattern = self.joint(probabilities, shares, rows)
            joint *= self.patterns.counts[rows] / total
            totals += (joint.reshape(shares.size, -1) @ self.features[rows]).reshape(totals.shape)
            log_likelihood += by_pattern @ self.patterns.counts[rows]
        place = self._term[:, None] + n_levels * width * np.arange(n_sets)[:, None]
        others = np.bincount(place.ravel(), totals[..., :-1].ravel(), probabilities.size).reshape(probabilities.shape)
        answers = np.empty_like(probabilities)
        answers[..., 0] = np.maximum((self._used_by @ totals[..., -1]).T - others @ np.ones(width), 0)
        answers[..., 1:] = others[..., :-1]
        return Expected(
            answers.reshape(*sets, n_levels, width), totals[..., -1].T.reshape(*sets, -1), log_likelihood.reshape(sets)
        )

    def stan_data(self, level: Ints) -> dict[str, Any]:
        """The contents of data/patterns.stan, for classes that meet the items at these levels, or leave them out."""
        n_classes, n_items = level.shape
        n_levels, n_cells = len(self._possible), self._possible[:, 1:].sum()
        place = np.zeros(self._possible.shape, dtype=int)  # of each contrast among Stan's terms
        place[:, :-1][self._possible[:, 1:]] = np.arange(n_cells)
        place[:, -1] = n_cells + np.arange(n_levels)
        met, constant = level[:, self._item], n_cells + n_levels + np.arange(n_classes)
        term = np.column_stack([np.where(met == LEFT_OUT, constant[-1] + 1, place[met, self._slot]), constant])
        return {
            "n_items": n_items,
            "n_classes": n_classes,
            "n_levels": n_levels,
            "n_patterns": len(self.features),
            "n_features": self.features.shape[1],
            "features": self.features.astype(np.int8),
            "count": self.patterns.counts,
            "term": term.ravel() + 1,
            "level": level + 1,
        }
