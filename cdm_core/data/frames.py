"""Answers and Q-matrices from DataFrames. Past the names, every column counts: none is ignored."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from cdm_core.data import scoring, words
from cdm_core.data.categories import as_categories
from cdm_core.data.grid import Column, Grid
from cdm_core.data.layout import Layout, Question
from cdm_core.data.options import IDENTITY_ROLES, Role
from cdm_core.data.qmatrix import QMatrix
from cdm_core.data.responses import MISSING, Responses
from cdm_core.data.roles import IDENTITY_HEADINGS, is_mark
from cdm_core.data.roster import names_and_ids
from cdm_core.data.skills import from_marks
from cdm_core.data.table import Table
from cdm_core.data.text import cell_text, tidy, word
from cdm_core.errors import InputError


def responses_from_frame(frame: pd.DataFrame, categorical: bool = False) -> Responses:
    table, label_count = _table(frame, IDENTITY_HEADINGS)
    if label_count and word(table.columns[0].text(0)) in words.GROUP_ROW:
        table = table.with_rows(table.rows[1:])
    columns = list(table.columns.values())
    roles = {at: words.HEADING_ROLES.get(word(table.heading(at)), Role.NAME) for at in range(label_count)}
    roles = {at: role if role in IDENTITY_ROLES else Role.NAME for at, role in roles.items()}
    questions = [Question(c.heading or f"Q{n}", c) for n, c in enumerate(columns[label_count:], start=1)]
    students, ids = names_and_ids(Layout(table, roles, ()))

    def place(question: Question, row: int) -> str:
        return f"cell in row {table.rows[row] + 1} ({question.name}, {students[row]})"

    if categorical:
        scored = as_categories(questions, place)
    else:
        for question in questions:
            stray = question.cells.answered & ~np.isin(question.cells.numbers, (0, 1))
            scoring.refuse_cells(question, stray, place, "Use 1 for right, 0 for wrong and NaN for missing.")
        marks = np.column_stack([question.cells.numbers for question in questions])
        scored = scoring.Scored(np.nan_to_num(marks, nan=MISSING).astype(np.int8))
    return Responses(students, ids, tuple(q.name for q in questions), scored.answers, scored.categories)


def qmatrix_from_frame(frame: pd.DataFrame) -> QMatrix:
    table, label_count = _table(frame, words.QUESTION | words.QUESTION_NUMBER)
    columns = list(table.columns.values())
    items = columns[0].texts if label_count else [f"Q{row + 1}" for row in table.rows]
    return from_marks(tuple(items), columns[label_count:], lambda _, row: f"cell in row {row + 1}")


def _table(frame: pd.DataFrame, label_headings: Collection[str]) -> tuple[Table, int]:
    """The frame as text, and how many of its first columns name the rows."""
    is_unnamed = list(frame.columns) == list(range(frame.shape[1]))
    headings = ["" if is_unnamed else tidy(cell_text(heading)) for heading in frame.columns]
    cells = [_texts(frame.iloc[:, position]) for position in range(frame.shape[1])]
    label_count = next((n for n, text in enumerate(headings) if word(text) not in label_headings), len(cells))
    index = frame.index
    has_row_names = index.name is not None or not pd.api.types.is_integer_dtype(index.dtype)
    if has_row_names or not (label_count or index.equals(pd.RangeIndex(len(index)))):
        headings = [str(name or "") for name in index.names] + headings
        cells = [_texts(index.get_level_values(n).to_series()) for n in range(index.nlevels)] + cells
        label_count += index.nlevels
    elif not label_count and len(cells) > 1 and _holds_names(cells[0]):
        label_count = 1
    if not len(frame) or label_count == len(cells):
        raise InputError("The table has no values. Give it at least one row, and one column besides the names.")
    grid = Grid.from_rows(zip(*cells, strict=True))
    rows = np.arange(len(frame))
    columns = {at: Column(grid, heading, rows, at) for at, heading in enumerate(headings)}
    return Table(grid, None, rows, columns), label_count


def _texts(values: pd.Series) -> list[str]:
    codes, distinct = pd.factorize(values)
    texts = [str(int(value)) if isinstance(value, bool | np.bool_) else cell_text(value) for value in distinct]
    return list(np.array([*texts, ""], dtype=object)[codes])


def _holds_names(cells: list[str]) -> bool:
    return len(set(cells)) > 0.8 * len(cells) and sum(map(is_mark, cells)) < len(cells) / 2
