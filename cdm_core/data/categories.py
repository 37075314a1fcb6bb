"""From cells to categories, for ratings and survey answers."""

from collections.abc import Sequence

import numpy as np

from cdm_core.data import words
from cdm_core.data.layout import Layout, Question
from cdm_core.data.responses import MISSING, WRONG_OR_RIGHT
from cdm_core.data.scoring import Place, Scored, refuse_cells
from cdm_core.data.text import cell_text, fold, is_number, listed, number, quoted
from cdm_core.errors import InputError

MAX_CATEGORIES = 20
_OPPOSITES = (WRONG_OR_RIGHT, ("no", "yes"), ("n", "y"), ("false", "true"), ("1", "2"))


def holds_categories(layout: Layout) -> bool:
    """False if the file itself says what is right: with scores, a key, full marks or ticks."""
    is_marked = any(q.key or np.isfinite(q.maximum).any() for q in layout.questions)
    is_ticked = any(q.cells.among(words.TICKS - {"right", "correct"}).any() for q in layout.questions)
    return not (layout.is_scored or is_marked or is_ticked)


def as_categories(questions: Sequence[Question], place: Place) -> Scored:
    def label(text: str) -> str:
        return cell_text(number(text)) if is_number(text) else fold(text)

    found = [{label(v) for v in q.cells.values if fold(v) not in words.NO_ANSWER} for q in questions]
    odd = [q.cells.answered & ~np.isin(q.cells.numbers, (0, 1)) for q in questions]
    is_binary = sum(int(cells.sum()) for cells in odd) < 3 and any("0" in labels for labels in found)
    columns, item_labels = [], []
    for question, seen, odd_cells in zip(questions, found, odd, strict=True):
        cells = question.cells
        refuse_cells(question, odd_cells & is_binary, place, "Every other answer is 0 or 1. Correct it.")
        if cells.share(is_number) >= 0.8:
            stray = cells.answered & np.isnan(cells.numbers)
            refuse_cells(question, stray, place, "The other answers are numbers. Correct it, or leave it empty.")
        labels = ordered_labels(question.name, seen)
        position = {value: labels.index(label(value)) for value in cells.values if label(value) in labels}
        columns.append(cells.map((dict.fromkeys(cells.values, MISSING) | position).__getitem__, np.int8))
        item_labels.append(labels)
    answers = np.column_stack(columns)
    missing = answers == MISSING
    return Scored(answers, tuple(item_labels), int(missing[~missing.all(axis=1)].sum()))


def ordered_labels(item: str, seen: set[str]) -> tuple[str, ...]:
    """The item's categories in order. An item that everyone answered alike gains the opposite answer."""
    labels = sorted(seen, key=number) if all(map(is_number, seen)) else sorted(seen)
    if len(labels) > MAX_CATEGORIES:
        raise InputError(
            f"The question {quoted(item)} has {len(labels):,} different answers ({listed(labels, 3)}), "
            f"and the limit is {MAX_CATEGORIES}. Merge some of them, or ignore the column."
        )
    if len(labels) < 2:
        return next((pair for pair in _OPPOSITES if seen <= set(pair)), (*labels, "(other)"))
    return tuple(labels)
