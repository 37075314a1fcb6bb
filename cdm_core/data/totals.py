"""Columns that add up other columns, and so are not questions."""

import re

import numpy as np

from cdm_core.arrays import Floats
from cdm_core.data import words
from cdm_core.data.grid import Column
from cdm_core.data.text import number, word

_ROWS = slice(200)
_TOTAL_WORDS = (words.TOTALS | {"subtotal"}) - words.ALSO_TOPICS


def is_total(column: Column, others: list[Column]) -> bool:
    """Whether the column is the sum of the marks, or that sum as a share or a percentage."""
    values = column.take(_ROWS).map(lambda text: number(text.rstrip("% ")), float)
    known = ~np.isnan(values)
    if len(others) < 2 or len(set(values[known])) < 2 or set(values[known]) == {0, 1}:
        return False
    marks = np.nan_to_num([other.take(_ROWS).numbers[known] for other in others])
    # Another total, in the last column, is not part of the sum.
    for sums in (marks.sum(axis=0), marks[:-1].sum(axis=0)):
        scale = values[known].sum() / sums.sum() if sums.sum() > 0 else 0
        close = np.abs(values[known] - scale * sums) <= 0.011 * np.abs(values[known]).max()
        if (values[known] == sums).mean() > 0.8 or (close.all() and len(set(sums)) > 2):
            return True
    return False


def subtotals(candidates: dict[int, Column], questions: list[Column]) -> list[int]:
    """Those that are headed as a total, or that add up the next few questions that none before them did."""
    marks = np.nan_to_num([question.take(_ROWS).numbers for question in questions])
    found, covered = [], 0
    for position, column in candidates.items():
        length = _run_adding_up_to(column.take(_ROWS).numbers, marks[covered:])
        covered += length
        if length or not _TOTAL_WORDS.isdisjoint(map(word, re.findall(r"\w+", column.heading)[-1:])):
            found.append(position)
    return found


def _run_adding_up_to(values: Floats, marks: Floats) -> int:
    """How many of the first questions give these sums; 0 unless it takes at least two."""
    known = ~np.isnan(values)
    if len(set(values[known])) < 2 or values[known].max() <= 1:
        return 0
    lengths = 1 + np.flatnonzero((marks[:, known].cumsum(axis=0) == values[known]).all(axis=1))
    return int(lengths[0]) if len(lengths) and lengths[0] > 1 else 0
