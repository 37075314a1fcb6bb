"""Rows that describe the questions: the key and full marks."""

from dataclasses import replace

import numpy as np

from cdm_core.data.layout import Layout, Question
from cdm_core.data.text import fold, number, quoted
from cdm_core.data.versions import ONE_TO_A_FILE
from cdm_core.errors import InputError


def with_key(layout: Layout, row: int, cells: list[str]) -> Layout:
    questions = []
    for question, cell in zip(layout.questions, cells, strict=True):
        if cell and question.key and fold(cell) != fold(question.key):
            raise _refusal(layout, row, question, "the key", _contradicts(question.key))
        questions.append(replace(question, key=cell or question.key))
    return replace(layout, questions=tuple(questions))


def with_maxima(layout: Layout, row: int, cells: list[str]) -> Layout:
    questions = []
    for question, cell in zip(layout.questions, cells, strict=True):
        maximum, stated = number(cell.lstrip("/ ")), np.fmax.reduce(question.maximum, axis=None)
        if cell and not maximum > 0:
            raise _refusal(layout, row, question, "full marks", "Type a number above 0, or ignore the column.")
        if cell and stated > 0 and stated != maximum:
            raise _refusal(layout, row, question, "full marks", _contradicts(f"{stated:g}"))
        questions.append(replace(question, maximum=maximum) if cell else question)
    return replace(layout, questions=tuple(questions))


def _contradicts(earlier: str) -> str:
    return f"The file also gives {quoted(earlier)}. Delete the one that is wrong. {ONE_TO_A_FILE}"


def _refusal(layout: Layout, row: int, question: Question, fact: str, cure: str) -> InputError:
    grid, position = layout.table.grid, int(question.cells.position)
    return InputError(
        f"The cell {grid.address(row, position)} gives {quoted(grid.row(row)[position])} as {fact} for "
        f"{quoted(question.name)}. {cure}"
    )
