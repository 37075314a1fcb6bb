"""The limited-information statistic M2 (Maydeu-Olivares and Joe, 2006).

An *indicator* marks one answer to one item, other than its first. A *margin* is the share of students with two
indicators of different items, or with one: then its partner is the last indicator, which everyone has.
"""

from itertools import permutations

import numpy as np
from scipy import linalg, sparse

from cdm_core import limits
from cdm_core.arrays import Floats, chunks, distinct_rows
from cdm_core.engine.fit import Fit
from cdm_core.errors import InputError
from cdm_core.models.ladders import additive
from cdm_core.models.structures import FreeShares

_MOST_MARGINS = 3240  # those of 80 right-or-wrong items
_MOST_CLASSES = 4096
_MOST_WORK_ON_GAPS = 3e11
_CURE = "M2 is left out."


class Indicators:
    """What the answers hold and what a point estimate expects, for every two indicators."""

    def __init__(self, fit: Fit) -> None:
        model, sizes = fit.model, fit.responses.category_counts
        self.item, self.code = np.nonzero(np.arange(1, sizes.max()) < sizes[:, None])
        self.code += 1
        limits.refuse_above(2 * limits.MAX_ITEMS, len(self.item), "answer categories", "SRMSR and M2 are left out.")
        self.shares = model.mixture_space.by_class(model.mixture_terms(fit.draws.probabilities, fit.draws.shares)[1])[0]
        # A blend's probabilities are a weighted mean of the classes'. Any other model's classes stand for themselves.
        self.blends = model.mixture_space.traits if fit.spec.model == "mixed-membership" else None
        chance = fit.draws.probabilities[0][model.items.level[:, self.item], self.code]
        chance = chance if self.blends is None else self.blends @ chance
        self.chance = np.vstack([chance.T, np.ones(len(chance))])  # indicators by classes
        self.expected = (self.chance * self.shares) @ self.chance.T

        self.both, self.marked_and_seen, self.seen = np.zeros((3, *self.expected.shape))
        for rows in chunks(len(fit.responses.answers), 4096):
            answers = fit.responses.answers[rows][:, self.item]
            marks, seen = (_with_ones(cells) for cells in (answers == self.code, answers >= 0))
            self.both += marks.T @ marks
            self.marked_and_seen += marks.T @ seen
            self.seen += seen.T @ seen
        item = np.r_[self.item, -1]
        self.margins = np.nonzero(np.triu((item[:, None] != item) & (self.seen > 0)))


def _with_ones(cells: np.ndarray) -> Floats:
    return np.column_stack([cells, np.ones(len(cells), dtype=bool)]).astype(np.float32)


def m2(fit: Fit, indicators: Indicators) -> tuple[float, int]:
    """The statistic and its degrees of freedom. Each margin is taken over the students who answered its items."""
    margins = indicators.margins
    limits.refuse_above(_MOST_MARGINS, len(margins[0]), "items and pairs of items", _CURE)
    limits.refuse_above(_MOST_CLASSES, len(indicators.shares), "distinguishable classes", _CURE)
    if len(margins[0]) <= fit.model.n_parameters:
        raise InputError(f"The model has as many parameters as there are items and pairs to test it on. {_CURE}")
    students = indicators.seen[margins]
    covariance = _covariance(indicators) * _overlap(fit, indicators) / np.outer(students, students)
    covariance += np.diag(1e-9 * np.diag(covariance) + 1e-18)  # estimates next to 0 or 1 make it singular
    try:
        root = linalg.cholesky(covariance, lower=True)
    except linalg.LinAlgError:
        raise InputError(f"The fit makes some answers certain, so they cannot be tested. {_CURE}") from None

    residuals = indicators.both[margins] / students - indicators.expected[margins]
    whitened = linalg.solve_triangular(root, residuals, lower=True)
    slopes = np.hstack([_item_slopes(fit, indicators), _share_slopes(fit, indicators)])
    # Directions that no margin responds to are not identified, and cost no degree of freedom.
    directions = linalg.orth(slopes / (np.linalg.norm(slopes, axis=0) + 1e-300), rcond=1e-9)
    basis, _ = np.linalg.qr(linalg.solve_triangular(root, directions, lower=True))
    return float(np.square(whitened - basis @ (basis.T @ whitened)).sum()), len(residuals) - basis.shape[1]


def _having(indicators: Indicators, indicator: int) -> tuple[np.ndarray, Floats]:
    """The margins with this indicator, and their partners' chances in each class."""
    first, second = indicators.margins
    rows = np.flatnonzero((first == indicator) | (second == indicator))
    return rows, indicators.chance[first[rows] + second[rows] - indicator]


def _covariance(indicators: Indicators) -> Floats:
    """Of the margins in one student who answers everything."""
    chance, shares, mean = indicators.chance, indicators.shares, indicators.expected[indicators.margins]
    by_class = chance[indicators.margins[0]] * chance[indicators.margins[1]]
    joint = (by_class * shares) @ by_class.T  # right for margins that have no item in common
    rows_of = []
    for indicator in range(len(indicators.item)):
        rows, partners = _having(indicators, indicator)
        joint[np.ix_(rows, rows)] = (partners * shares * chance[indicator]) @ partners.T
        rows_of.append(rows)
    for item in np.unique(indicators.item):
        for one, other in permutations(np.flatnonzero(indicators.item == item), 2):
            joint[np.ix_(rows_of[one], rows_of[other])] = 0
    np.fill_diagonal(joint, mean)
    return joint - np.outer(mean, mean)


def _overlap(fit: Fit, indicators: Indicators) -> Floats:
    """How many students count towards both of two margins."""
    answered, (first, second) = fit.responses.answered, indicators.margins
    examples, kind = distinct_rows(answered)
    if len(examples) * len(first) ** 2 > _MOST_WORK_ON_GAPS:
        raise InputError(f"The missing answers fall in too many different ways for so many items. {_CURE}")
    counts, overlap = np.bincount(kind).astype(np.float32), np.zeros((len(first), len(first)))
    for rows in chunks(len(examples), 4096):
        seen = _with_ones(answered[examples[rows]][:, indicators.item])
        counted = seen[:, first] * seen[:, second]
        overlap += (counted.T * counts[rows]) @ counted
    return overlap


def _item_slopes(fit: Fit, indicators: Indicators) -> Floats:
    """Margins by item parameters."""
    items, probabilities = fit.model.items, fit.draws.probabilities[0]
    slopes = np.zeros((*probabilities.shape, len(indicators.margins[0])))
    for indicator, (item, code) in enumerate(zip(indicators.item, indicators.code, strict=True)):
        rows, partners = _having(indicators, indicator)
        by_class = partners * indicators.shares
        by_class = by_class if indicators.blends is None else by_class @ indicators.blends
        np.add.at(slopes, (items.level[:, item], code, rows[:, None]), by_class)
    by_level = slopes[:, 1:][items.possible[:, 1:]].T
    if fit.qmatrix and fit.spec.model == "additive":
        design = sparse.block_diag([sparse.coo_array(additive(n).to_levels) for n in fit.qmatrix.needs.sum(axis=1)])
        return (by_level * probabilities.prod(axis=1)) @ design
    return by_level


def _share_slopes(fit: Fit, indicators: Indicators) -> Floats:
    """Margins by the parameters of the class shares."""
    structure, shares = fit.model.structure, indicators.shares
    by_class = indicators.chance[indicators.margins[0]] * indicators.chance[indicators.margins[1]]
    if indicators.blends is not None:
        return by_class[:, :0]
    if isinstance(structure, FreeShares):
        return by_class[:, 1:] - by_class[:, :1]
    state = structure.random_state(np.random.default_rng(0))
    for _ in range(300):  # a fit keeps its shares, but not the state that gave them
        state = structure.maximise(1000 * shares, state)
    nudges = 1e-6 * np.diag(np.where(state < 0.5, 1, -1))
    return by_class @ (structure.class_shares(state + nudges) - structure.class_shares(state)).T
