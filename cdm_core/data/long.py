"""Tables that name the question in a cell, with a row or a block of columns for each answer."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cdm_core import limits
from cdm_core.arrays import Floats, Ints
from cdm_core.data import words
from cdm_core.data.entries import find_entries
from cdm_core.data.grid import Column, group_numbers, refuse_extent
from cdm_core.data.layout import Layout, Question, told_apart
from cdm_core.data.options import IDENTITY_ROLES, Role
from cdm_core.data.platforms import BLACKBOARD
from cdm_core.data.roles import complete_roles
from cdm_core.data.table import Table
from cdm_core.data.text import fold, is_number, quoted
from cdm_core.errors import InputError

_BLOCK = (Role.ITEM, Role.ITEM, Role.ANSWER, Role.MAXIMUM, Role.SCORE, Role.SCORE)
_OF_A_QUESTION = (Role.ITEM, Role.MAXIMUM, Role.KEY)
_POSITION_LABEL = re.compile(r"\D+ \d+")


def long_layout(table: Table, chosen_roles: dict[int, Role]) -> Layout | None:
    blocks = _column_blocks(table)
    platform = BLACKBOARD if blocks else None
    blocks = [
        {position: chosen_roles.get(position, role) for position, role in block.items()}
        for block in blocks or [_roles_by_heading(table) | chosen_roles]
    ]
    blocks = [b for b in blocks if Role.ITEM in b.values() and {Role.SCORE, Role.ANSWER} & set(b.values())]
    if not blocks or len({tuple(block.values()) for block in blocks}) > 1 or not len(table.rows):
        return None
    settled = {position: role for block in blocks for position, role in block.items()}
    # Names and IDs are recognised by differing from row to row, which they do within one question.
    names = table.columns[max(at for at, role in blocks[0].items() if role == Role.ITEM)]
    one_question = table if len(blocks) > 1 else table.take(names.texts == names.text(0))
    roles = complete_roles(one_question, settled | chosen_roles, platform)
    layout = Layout(table, roles, (), platform, is_long=True)
    if not layout.columns(*IDENTITY_ROLES):
        return None

    def stacked(role: Role) -> list[Column]:
        positions = np.array([[at for at in block if block[at] == role] for block in blocks])
        rows = np.tile(table.rows, len(blocks))
        return [
            Column(table.grid, table.label(int(column[0])), rows, np.repeat(column, len(table.rows)))
            for column in positions.T
        ]

    return _pivot(layout, {role: stacked(role) for role in (*_BLOCK, Role.KEY)}, len(blocks))


def _column_blocks(table: Table) -> list[dict[int, Role]]:
    """Blackboard's blocks of six columns, known by their cells because the headings are translated."""

    def starts_block(position: int) -> bool:
        if any(not table.heading(position + offset) for offset in range(len(_BLOCK))):
            return False
        label, text, _, maximum, *scores = (table.columns[position + n].take(slice(200)) for n in range(6))
        stem = fold(label.heading).rstrip("0123456789 ")
        return (
            label.share(lambda cell: _POSITION_LABEL.fullmatch(cell) and fold(cell).startswith(stem)) > 0.9
            and text.share(is_number) < 0.5
            and maximum.share(lambda cell: is_number(cell) and cell != "0") > 0.5
            and all(score.share(lambda cell: not is_number(cell)) < 0.5 for score in scores)
        )

    first_row = table.grid.row(table.rows[0]) if len(table.rows) else []
    later = [at for at in list(table.columns)[1:] if first_row and not is_number(first_row[at])]
    return [dict(enumerate(_BLOCK, start=position)) for position in later if starts_block(position)]


def _roles_by_heading(table: Table) -> dict[int, Role]:
    items = table.headed(words.QUESTION_NUMBER)[:1] + table.headed(words.QUESTION)[:1]
    scores = next(filter(None, map(table.headed, words.SCORES_BY_PREFERENCE)), [])
    if not items or not any(len(table.columns[at].values) < len(table.rows) for at in items):
        return {}
    if not all(fold(table.heading(position)).endswith(" score") for position in scores):
        scores = scores[:1]
    is_right_or_wrong = bool(table.headed(words.SCORES_BY_PREFERENCE[0]))
    found = {
        Role.ITEM: items,
        Role.SCORE: scores,
        Role.ANSWER: table.headed(words.ANSWER)[:1],
        Role.MAXIMUM: [] if is_right_or_wrong else table.headed(words.MAXIMUM)[:1],
        Role.KEY: table.headed(words.KEY)[:1],
    }
    return {position: role for role, positions in found.items() for position in positions}


def _pivot(layout: Layout, parts: dict[Role, list[Column]], blocks: int) -> Layout:
    scores = _overlaid(parts[Role.SCORE]) if parts[Role.SCORE] else None
    table_row: Ints
    if blocks > 1:
        entries = np.flatnonzero(parts[Role.ITEM][-1].filled)
        person = table_row = entries % len(layout.table.rows)
    else:
        rows = find_entries(layout, parts[Role.ITEM][-1], scores or parts[Role.ANSWER][0])
        parts = parts | {role: [_filled_down(c, rows.question_row) for c in parts[role]] for role in _OF_A_QUESTION}
        layout = replace(layout, statistics=tuple(layout.table.rows[rows.is_statistic].tolist()))
        entries, table_row = np.flatnonzero(rows.holds_answer), rows.student_row[rows.holds_answer]
        person = pd.factorize(group_numbers(layout.columns(*IDENTITY_ROLES, Role.ATTEMPT))[table_row])[0]
    if not len(entries):
        return layout
    names, item = parts[Role.ITEM][-1], _item_numbers([column.take(entries) for column in parts[Role.ITEM]])
    # Questions keep the order of the first student's paper.
    item = np.argsort(pd.unique(item[np.argsort(person, kind="stable")]))[item]
    attempt = _attempt_numbers(person, item, names.take(entries))
    limits.refuse_above(limits.MAX_ITEMS, item.max() + 1, "questions", "Split the test into parts.")
    refuse_extent(attempt.max() + 1, item.max() + 1)
    entry_at = np.full((item.max() + 1, attempt.max() + 1), -1)
    entry_at[item, attempt] = entries

    questions = []
    for found in entry_at:
        answers, maxima, keys = ([_gather(c, found) for c in parts[role]] for role in (*_BLOCK[2:4], Role.KEY))
        question = Question(
            names.text(found.max()),
            _gather(scores, found) if scores else answers[0],
            chosen=answers[0] if scores and answers else None,
            maximum=_full_marks(maxima[0]) if maxima else np.nan,
            key=keys[0].only_value() if keys else "",
        )
        is_poll = bool(scores and keys and not keys[0].answered.any() and not np.nansum(question.cells.numbers))
        is_worthless = bool(maxima and maxima[0].answered.any() and not np.nansum(question.maximum))
        if not (is_poll or is_worthless):
            questions.append(question)
    first_rows = table_row[np.unique(attempt, return_index=True)[1]]
    table = layout.table.take(first_rows)
    return replace(layout, table=table, questions=told_apart(questions), is_scored=bool(layout.platform))


def _filled_down(column: Column, question_row: Ints) -> Column:
    return column.take(np.where(column.filled, np.arange(len(question_row)), question_row))


def _item_numbers(columns: list[Column]) -> Ints:
    """A question's number tells equal texts apart, unless it is only the position on a shuffled paper."""
    together = group_numbers(columns)
    return together if together.max() == group_numbers(columns[:1]).max() else group_numbers(columns[-1:])


def _attempt_numbers(person: Ints, item: Ints, names: Column) -> Ints:
    """A student who meets the questions again has begun another attempt."""
    entries = pd.DataFrame({"person": person, "item": item})
    entries["repeat"] = entries.groupby(["person", "item"]).cumcount()
    attempts = entries.groupby(["person", "repeat"], sort=False)
    size = attempts["item"].transform("size")
    partial = (size < size.groupby(entries["person"]).transform("max")).to_numpy()
    if partial.any():
        first = int(partial.argmax())
        raise InputError(
            f"The cell {names.address(first)} repeats the question {quoted(names.text(first))} for the same "
            "student. Delete the repeat, or give each question its own name and each student an ID."
        )
    return attempts.ngroup().to_numpy()


def _overlaid(scores: list[Column]) -> Column:
    """A teacher's mark beats a machine's. Where the headings do not say, it is in the later column."""
    first, *others = sorted(scores, key=lambda column: "manual" in fold(column.heading))
    position = first.position
    for column in others:
        position = np.where(column.answered, column.position, position)
    return replace(first, position=position)


def _full_marks(maxima: Column) -> Floats:
    """For each student. A question's only stated value also holds where none is stated."""
    values = maxima.numbers
    stated = np.unique(values[~np.isnan(values)])
    return np.full(len(values), stated[0]) if len(stated) == 1 else values


def _gather(column: Column, entries: Ints) -> Column:
    gathered = column.take(entries)
    return replace(gathered, rows=np.where(entries < 0, -1, gathered.rows))
