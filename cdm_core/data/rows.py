"""Rows that are not students: the key, full marks, item classes, totals, averages, subheadings and remarks."""

from dataclasses import replace

import numpy as np

from cdm_core.arrays import Bools, Floats, Ints
from cdm_core.data import words
from cdm_core.data.facts import with_key, with_maxima
from cdm_core.data.grid import Column
from cdm_core.data.layout import Layout
from cdm_core.data.options import IDENTITY_ROLES, NAME_ROLES, Role
from cdm_core.data.text import counted, fold, is_number, joined, quoted, word
from cdm_core.data.versions import ONE_TO_A_FILE
from cdm_core.errors import InputError

_LABELS = words.KEY_ROW | words.MAXIMUM_ROW | words.GROUP_ROW | words.OTHER_ROW
_ROWS_AT_EACH_END = 12


def student_rows(layout: Layout, notes: list[str]) -> tuple[Layout, dict[str, str] | None]:
    """The layout with only students left and the other rows put to use, and each item's class if given."""
    if layout.is_long:
        if rows := layout.statistics:
            first = layout.table.grid.row_name(rows[0])
            notes.append(f"Left out, as totals or averages: {counted(len(rows), 'row')}, starting with {first}.")
        is_student = np.ones(len(layout.table.rows), dtype=bool)
        _note_left_out(layout, _drop_asides(layout, is_student), notes)
        return layout if is_student.all() else layout.take(is_student), None
    table, grid = layout.table, layout.table.grid
    labelled = _labelled_rows(layout)
    is_student = np.ones(len(table.rows), dtype=bool)
    is_student[list(labelled)] = False
    left_out = _drop_asides(layout, is_student)
    facts = _rows_above(layout) | {int(table.rows[index]): label for index, label in labelled.items()}
    groups = None
    for row, label in facts.items():
        cells = [grid.row(row)[int(question.cells.position)] for question in layout.questions]
        is_tally = label == "correct" and all(map(is_number, cells))
        if label in words.KEY_ROW and not is_tally:
            layout = with_key(layout, row, cells)
            notes.append(f"The key is in {grid.row_name(row)}.")
        elif label in words.MAXIMUM_ROW:
            layout = with_maxima(layout, row, cells)
            notes.append(f"Full marks for each question are in {grid.row_name(row)}.")
        elif label in words.GROUP_ROW:
            groups = {q.name: cell for q, cell in zip(layout.questions, cells, strict=True) if cell}
            notes.append(f"Each question's class is in {grid.row_name(row)}.")
        else:
            left_out.append(row)
    _note_left_out(layout, left_out, notes)
    layout = layout if is_student.all() else layout.take(is_student)
    return _with_unnamed_absentees(layout, max(facts, default=-1)), groups


def _note_left_out(layout: Layout, rows: list[int], notes: list[str]) -> None:
    grid = layout.table.grid
    if named := [f"{grid.row_name(row)} ({quoted(next(filter(None, grid.row(row))))})" for row in sorted(rows)]:
        notes.append(f"Left out, as not students: {joined(named)}.")


def _labelled_rows(layout: Layout) -> dict[int, str]:
    """Rows whose only name is a label such as “Total”. With an ID or a surname beside it, it is a student."""
    table = layout.table
    first_question = min(at for at, role in layout.roles.items() if role == Role.QUESTION)
    leading = [at for at in table.columns if at < first_question or layout.roles[at] in IDENTITY_ROLES]
    if not leading:
        return {}
    cells = table.grid.codes[table.rows[:, None], leading]
    is_identity = [layout.roles[position] in IDENTITY_ROLES for position in leading]
    identity = cells[:, is_identity]
    codes = np.where(identity.any(axis=1), identity.max(axis=1, initial=0), cells.max(axis=1))
    lone = np.flatnonzero(np.count_nonzero(identity, axis=1) <= 1)
    texts = dict(zip(lone.tolist(), table.grid.texts[codes[lone]], strict=True))
    labels = {index: word(text) for index, text in texts.items() if not text[-1:].isdigit()}
    labels |= {index: "total" for index, text in texts.items() if words.GROUP_STATISTIC.fullmatch(text)}
    keys = [
        index
        for index, text in texts.items()
        if labels.get(index) in words.KEY or words.KEY_OF_A_VERSION.fullmatch(text)
    ]
    if len(keys) > 1:  # alone, “Key A” could be a student
        labels |= dict.fromkeys(keys, "key")
    return {
        index: label
        for index, label in labels.items()
        if label in _LABELS and not (label in ("max", "min") and _is_first_name(layout, index, label))
    }


def _is_first_name(layout: Layout, index: int, label: str) -> bool:
    """Max and Min are also people."""
    marks = np.array([question.cells.numbers for question in layout.questions])
    extreme = np.fmax if label == "max" else np.fmin
    own = marks[:, index]
    fits = (own > 0).all() if label == "max" else True
    at_an_end = index < 2 or index >= len(layout.table.rows) - 4
    if not (fits and at_an_end and np.array_equal(own, extreme.reduce(marks, axis=1))):
        return True
    if layout.columns(Role.ID) and layout.columns(*NAME_ROLES):
        return False
    row = layout.table.grid.row_name(layout.table.rows[index])
    raise InputError(
        f"It is unclear whether {quoted(label.title())} in {row} is a student. If so, add a surname or an "
        f"initial. If not, label the row {'“Max marks”' if label == 'max' else '“Minimum”'}."
    )


def _rows_above(layout: Layout) -> dict[int, str]:
    """Labelled rows above the headings. An unlabelled row of letters over the questions is the key."""
    table, found = layout.table, {}
    positions = [int(question.cells.position) for question in layout.questions]
    for row in table.grid.filled_rows[table.grid.filled_rows < (table.header or 0)][-_ROWS_AT_EACH_END:]:
        cells = table.grid.row(row)
        over = [cells[position] for position in positions]
        label = word("".join(cells[: positions[0]]))
        if all(over) and label in words.KEY_ROW | words.MAXIMUM_ROW:
            found[int(row)] = label
        elif not label and all(len(cell) == 1 and cell.isalpha() for cell in over):
            found[int(row)] = "key"
    return found


def _drop_asides(layout: Layout, is_student: Bools) -> list[int]:
    return _drop_empty(layout, is_student) + _drop_subheadings(layout, is_student) + _drop_footer(layout, is_student)


def _drop_empty(layout: Layout, is_student: Bools) -> list[int]:
    """Clear `is_student` where a row has neither a student nor an answer, as a template's spare rows do."""
    identity = layout.columns(*IDENTITY_ROLES)
    if not identity:
        return []
    silent = np.flatnonzero(is_student & ~layout.answered())
    is_named = np.any([column.take(silent).map(lambda text: bool(word(text)), bool) for column in identity], axis=0)
    is_student[silent[~is_named]] = False
    return layout.table.rows[silent[~is_named]].tolist()


def _drop_subheadings(layout: Layout, is_student: Bools) -> list[int]:
    """Clear `is_student` where the only name is like “Period 2” or “7B”, unless those who answered have such."""
    identity, answered = layout.columns(*IDENTITY_ROLES), layout.answered()
    lone = np.flatnonzero(is_student & ~answered & (sum(column.filled for column in identity) == 1))
    for column in identity:
        found = lone[column.take(lone).map(_is_subheading, bool)]
        if len(found) and not column.take(answered).share(_is_subheading):
            is_student[found] = False
            _refuse_another_quiz(column, found, answered, is_student)
    return layout.table.rows[lone[~is_student[lone]]].tolist()


def _refuse_another_quiz(column: Column, subheadings: Ints, answered: Bools, is_student: Bools) -> None:
    for index in subheadings[column.take(subheadings).map(words.QUIZ_TITLE.fullmatch, bool)]:
        if (answered & is_student)[:index].any() and answered[index:].any():
            title = quoted(column.text(index))
            raise InputError(f"The cell {column.address(index)} begins another quiz, {title}. {ONE_TO_A_FILE}")


def _is_subheading(text: str) -> bool:
    return bool(words.SUBHEADING.fullmatch(text) or words.QUIZ_TITLE.fullmatch(text))


def _drop_footer(layout: Layout, is_student: Bools) -> list[int]:
    """Clear `is_student` for remarks and statistics under the table, in any language; return their rows."""
    marks = np.array([question.cells.numbers for question in layout.questions])
    answered = layout.answered()
    last = np.flatnonzero(is_student)[-_ROWS_AT_EACH_END:]
    dropped = []
    for index in last:
        above = is_student & answered & (np.arange(len(is_student)) < index)
        if answered[index]:
            is_footer = not layout.is_long and (
                _is_statistic(marks[:, index], marks[:, above]) or _is_unsigned(layout, index)
            )
        else:
            is_footer = not (answered & is_student)[index:].any() and _is_remark(layout, index)
        if is_footer:
            is_student[index] = False
            dropped.append(int(layout.table.rows[index]))
    return dropped


def _is_statistic(row: Floats, above: Floats) -> bool:
    """Whether the row holds the sums, means or percentages of the rows above, and not likely marks."""
    known = ~np.isnan(row)
    if above.shape[1] < 2 or known.mean() < 0.8:
        return False
    row, above = row[known], above[known]
    is_ordinary = (above == row[:, None]).any(axis=1) | np.isin(row, (0, 0.5, 1))
    if is_ordinary.all() or (len(row) < 3 and (row % 1 == 0).all()):
        return False
    sums = np.nansum(above, axis=1)
    means = sums / np.maximum((~np.isnan(above)).sum(axis=1), 1), sums / above.shape[1]
    return bool((row == sums).all()) or any(
        np.abs(row / scale - mean).max() <= 0.051 for mean in means for scale in (1, 100)
    )


def _is_unsigned(layout: Layout, index: int) -> bool:
    """Whether a row of an export lacks the time, ID and address that a real attempt has."""
    signs = layout.columns(Role.TIME, Role.EMAIL, Role.ID)
    is_timed = layout.is_scored and layout.columns(Role.TIME)
    return bool(is_timed) and not any(column.text(index) for column in signs)


def _is_remark(layout: Layout, index: int) -> bool:
    """Whether a last row with no answers is a remark. In doubt it is an absent student."""
    table = layout.table
    cells = [text for text in table.grid.row(table.rows[index]) if text]
    identity = [column.text(index) for column in layout.columns(*IDENTITY_ROLES)]
    if any(fold(cell) in words.NO_ANSWER for cell in cells) or sum(map(bool, identity)) > 1:
        return False
    name = "".join(identity)
    filled = table.grid.filled_rows
    gaps = np.diff(filled[(filled >= table.rows[0]) & (filled <= table.rows[index])]) > 1
    stands_apart = gaps[-1:].any() and gaps.mean() < 0.3
    is_prose = len(name.split()) > (2 if stands_apart else 5) or ":" in name or name.startswith("#")
    return not identity or is_prose or (layout.is_scored and len(cells) == 1 and len(identity) > 1)


def _with_unnamed_absentees(layout: Layout, last_fact_row: int) -> Layout:
    """Where rows have no names, a row of empty cells is an absent student, and counts in the numbering."""
    table = layout.table
    if layout.columns(*IDENTITY_ROLES) or layout.is_scored or last_fact_row >= 0 or not len(table.rows):
        return layout
    rows = np.arange(table.rows[0], table.rows[-1] + 1)
    is_empty = ~table.grid.codes[rows].any(axis=1) & (table.grid.lengths[rows] > 0)
    rows = np.union1d(table.rows, rows[is_empty])
    questions = tuple(replace(q, cells=replace(q.cells, rows=rows)) for q in layout.questions)
    return replace(layout, table=table.with_rows(rows), questions=questions)
