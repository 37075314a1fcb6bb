"""Typed sheets and plain exports with one row for each student: which columns are the questions."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from cdm_core.data import words
from cdm_core.data.categories import MAX_CATEGORIES
from cdm_core.data.grid import Column
from cdm_core.data.layout import Layout, Question, told_apart
from cdm_core.data.options import IDENTITY_ROLES, Role
from cdm_core.data.platforms import FORM_RESPONSES
from cdm_core.data.roles import complete_roles, evident_roles, is_identifier, is_mark
from cdm_core.data.table import Table
from cdm_core.data.text import NUMBER, fold, is_number, number, quoted, word
from cdm_core.data.totals import is_total, subtotals
from cdm_core.errors import InputError

_NUMBERED = re.compile(r"(?P<stem>\D{0,12}?)\d+(?:[._]\d+)? ?\(?[a-z]?\)?\.?", re.IGNORECASE)
_WITH_MAXIMUM = (
    re.compile(rf"(?P<item>.+?) ?[(\[](?:max\.? ?|out of |/ ?)(?P<maximum>{NUMBER})[)\]]", re.IGNORECASE),
    re.compile(rf"(?P<item>.+?) ?[(\[](?P<maximum>{NUMBER}) ?(?:marks?|points?|pts?)[)\]]", re.IGNORECASE),
    re.compile(rf"(?P<item>(?:q|question|item)\.? ?\d+[a-z]?) ?[(\[/] ?(?P<maximum>{NUMBER})[)\]]?", re.I),
)
_TOTAL_OUT_OF = re.compile(rf"{NUMBER} / {NUMBER}")


def plain_layout(table: Table, chosen_roles: dict[int, Role], categorical: bool) -> Layout:
    """The layout of a typed sheet, or of an export with one undecorated column for each question."""
    roles = evident_roles(table, chosen_roles) | chosen_roles
    unknown = [position for position in table.columns if position not in roles]
    is_form = roles.get(min(table.columns, default=0)) == Role.TIME
    if is_form:
        unknown = _after_form_total(table, roles, unknown)
    unknown = unknown[_count_identifiers(table, roles, unknown) :]
    found = _question_columns(table, unknown, takes_any=categorical or is_form)
    positions = sorted([*found, *(at for at, role in chosen_roles.items() if role == Role.QUESTION)])
    questions = tuple(_plain_question(table, position, n) for n, position in enumerate(positions, start=1))
    if not questions:
        return Layout(table, {position: roles.get(position, Role.IGNORE) for position in table.columns}, ())
    roles = complete_roles(table, chosen_roles | dict.fromkeys(positions, Role.QUESTION), None)
    layout = Layout(table, roles, questions)
    if is_form and np.mean([question.cells.share(is_mark) for question in questions]) < 0.7:
        return replace(layout, questions=told_apart(questions), platform=FORM_RESPONSES)
    return layout


def _after_form_total(table: Table, roles: dict[int, Role], unknown: list[int]) -> list[int]:
    """A quiz form puts its total, such as “9 / 14”, straight after the time and the e-mail address."""
    for position in unknown[:1]:
        if table.columns[position].share(_TOTAL_OUT_OF.fullmatch) == 1:
            return unknown[1:]
        if set(roles.values()) <= {Role.TIME, Role.EMAIL} and table.columns[position].share(is_number) == 1:
            following = [table.columns[at] for at in (position + 1,) if at in table.columns]
            if any(map(is_identifier, following)):
                return unknown[1:]
    return unknown


def _count_identifiers(table: Table, roles: dict[int, Role], unknown: list[int]) -> int:
    """How many of the first unknown columns identify the student and so cannot be questions."""
    is_named = any(role in IDENTITY_ROLES and role != Role.EMAIL for role in roles.values())
    for count, position in enumerate(unknown):
        column = table.columns[position]
        is_labelled = words.QUESTION_LABEL.fullmatch(_plain_question(table, position, 1).name) and column.heading
        # Past the name, varied answers can look like names or codes.
        may_be_answers = (is_named or count) and column.share(lambda text: text.isdigit() and len(text) > 3) < 1
        if is_labelled or not is_identifier(column) or (may_be_answers and not _marks_follow(table, unknown)):
            return count
        if (is_named or count) and column.heading and column.share(lambda text: number(text) < 100) == 1:
            return count
    return len(unknown)


def _marks_follow(table: Table, positions: list[int]) -> bool:
    return any(table.columns[position].share(is_mark) > 0.5 for position in positions[:6])


def _question_columns(table: Table, unknown: list[int], takes_any: bool) -> list[int]:
    """The run from the first sure question to the last, whatever is in between, so no typo hides one."""
    columns = {position: table.columns[position] for position in unknown}
    if table.header is not None:
        columns = {at: column for at, column in columns.items() if column.heading or column.share(is_mark) > 0.5}
    for position in _beside_the_questions(table, columns):
        del columns[position]
    numbered = list(_numbered_series(table, list(columns)))
    for position in list(columns)[-2:][::-1] + list(columns)[:1]:
        others = [column for at, column in columns.items() if at != position]
        if position in columns and position not in numbered and is_total(columns[position], others):
            del columns[position]
    marks = [position for position, column in columns.items() if column.share(is_mark) >= 0.5]
    if takes_any:
        sure = [at for at in columns if not numbered or len(columns[at].values) <= MAX_CATEGORIES + 1]
    elif 2 * len(numbered) > len(marks):
        sure = marks
    elif 2 * len(marks) >= len(columns):
        sure = [at for at, column in columns.items() if column.share(lambda text: not is_number(text)) <= 0.5]
        sure += marks
    else:
        sure = list(columns)
    sure += numbered
    return [position for position in columns if sure and min(sure) <= position <= max(sure)]


def _beside_the_questions(table: Table, columns: dict[int, Column]) -> list[int]:
    """Subtotals and facts about the student, in a sheet whose questions are numbered."""
    stems = _numbered_series(table, list(columns))
    main = max(Counter(stems.values()).items(), key=lambda entry: entry[1], default=("", 0))[0]
    questions = [columns[at] for at, stem in stems.items() if stem == main]
    others = {at: column for at, column in columns.items() if stems.get(at) != main}
    if len(questions) < max(2, len(others)):
        return []
    facts = {at for at, column in others.items() if word(column.heading) in words.ABOUT_A_STUDENT}
    return sorted(facts.union(subtotals(others, questions)))


def _numbered_series(table: Table, positions: list[int]) -> dict[int, str]:
    """The stems of the columns headed like “Q1”, and of those that share any other, like “T01”, “T02”."""
    names = {at: _plain_question(table, at, 1).name for at in positions if table.heading(at)}
    stems = {at: fold(match["stem"]) for at, name in names.items() if (match := _NUMBERED.fullmatch(name))}
    uses = Counter(stems.values())
    return {at: stem for at, stem in stems.items() if uses[stem] > 1 or words.QUESTION_LABEL.fullmatch(names[at])}


def _plain_question(table: Table, position: int, ordinal: int) -> Question:
    column = table.columns[position]
    for pattern in _WITH_MAXIMUM:
        if match := pattern.fullmatch(column.heading[:500]):
            return Question(match["item"], column, maximum=number(match["maximum"]))
    return Question(column.heading or f"Q{ordinal}", column)


def refuse_unheaded(layout: Layout) -> None:
    """Marks under no heading mean that a heading is missing, or that a row has slipped sideways."""
    for question in layout.questions:
        column = question.cells
        if layout.table.header is not None and not column.heading and column.answered.any():
            first = int(column.answered.argmax())
            raise InputError(
                f"The cell {column.address(first)} holds {quoted(column.text(first))} but has no heading. "
                "Give its column a heading, or check that the row has not slipped sideways."
            )
