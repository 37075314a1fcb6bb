"""Who each row belongs to, and which of a student's attempts counts."""

import re
import warnings
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from cdm_core.arrays import Bools
from cdm_core.data import words
from cdm_core.data.grid import Column
from cdm_core.data.layout import Layout
from cdm_core.data.options import NAME_ROLES, Role
from cdm_core.data.roles import EMAIL
from cdm_core.data.text import counted, fold, listed, word
from cdm_core.errors import InputError


def names_and_ids(layout: Layout) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A lone identifier is the name. No e-mail address gets past this point."""
    blanks = [""] * len(layout.table.rows)
    names = _joined(layout.columns(*NAME_ROLES)) or blanks
    id_columns = sorted((c for c in layout.columns(Role.ID) if c.answered.any()), key=_id_preference)
    ids = _joined(id_columns[:1]) or blanks
    emails = _joined(layout.columns(Role.EMAIL)[:1]) or blanks
    students = tuple(
        _before_at(name or id_ or (email if "@" in email else "")) or str(row)
        for row, (name, id_, email) in enumerate(zip(names, ids, emails, strict=True), start=1)
    )
    return students, tuple(map(_before_at, ids) if any(names) else blanks)


def _joined(columns: list[Column]) -> list[str]:
    return [" ".join(filter(None, parts)) for parts in zip(*(c.texts for c in columns), strict=True)]


def _before_at(text: str) -> str:
    return text.partition("@")[0] if "@" in text and EMAIL.fullmatch(text) else text


def _id_preference(column: Column) -> tuple[bool, int]:
    ranks = [rank for rank, headings in enumerate(words.IDS_BY_PREFERENCE) if word(column.heading) in headings]
    return bool(column.answered.mean() < 0.5), min(ranks, default=0)


def submitted(layout: Layout) -> Bools:
    """For each row, whether the student handed in a paper, even an empty one."""
    platform = layout.platform
    if platform and platform.total_heading:
        for column in layout.table.columns.values():
            if re.fullmatch(platform.total_heading, column.heading):
                return ~column.among(words.BLANK)
    evidence = [~question.cells.among(words.BLANK | words.ABSENT) for question in layout.questions]
    if platform and platform.blank_is_wrong:
        evidence += [column.answered for column in layout.columns(Role.TIME)[:1]]
    return np.any(evidence, axis=0)


def one_attempt_each(layout: Layout, attempt: str, notes: list[str]) -> Layout:
    """Rows are merged only on an ID, an address or an attempt number: a name alone can be a namesake's."""
    if not (layout.platform or layout.is_long or layout.columns(Role.ATTEMPT)):
        return layout
    rows_of = defaultdict(list)
    for row, person in enumerate(_people(layout)):
        rows_of[person or row].append(row)
    if len(rows_of) == len(layout.table.rows):
        return layout
    is_submitted = submitted(layout)
    kept, retakers, unordered = [], 0, 0
    for rows in rows_of.values():
        finished = [row for row in rows if is_submitted[row]] or rows[:1]
        if len(finished) > 1:
            in_order = _in_order(layout, finished)
            retakers, unordered = retakers + 1, unordered + (in_order is None)
            finished = in_order or finished
        kept.append(finished[0 if attempt == "first" else -1])
    if retakers:
        order = ", going by the order of the rows" if unordered else ""
        notes.append(f"{counted(retakers, 'student')} sat it more than once. The {attempt} attempt counts{order}.")
    if unfinished := int((~is_submitted).sum() - (~is_submitted[kept]).sum()):
        notes.append(f"Left out: {counted(unfinished, 'unfinished attempt')}.")
    return layout.take(np.array(kept))


def _people(layout: Layout) -> list[tuple[str, str] | None]:
    blanks = [""] * len(layout.table.rows)
    names, ids, emails = (_joined(layout.columns(*roles)) or blanks for roles in (NAME_ROLES, [Role.ID], [Role.EMAIL]))
    attempts = _joined(layout.columns(Role.ATTEMPT)) or blanks
    uses = Counter(zip(names, attempts, strict=True))
    namesakes = {name for (name, attempt), count in uses.items() if count > 1 or not attempt}
    people: list[tuple[str, str] | None] = []
    for name, id_, email in zip(names, ids, emails, strict=True):
        code = email if "@" in email else "" if fold(id_) in words.BLANK else id_
        people.append((fold(code), word(name)) if code or (name and name not in namesakes) else None)
    return people


def _in_order(layout: Layout, rows: list[int]) -> list[int] | None:
    """The attempts from first to last, if the file says so beyond doubt."""
    for column in layout.columns(Role.ATTEMPT):
        numbers = column.take(np.array(rows)).numbers
        if not np.isnan(numbers).any():
            return [rows[index] for index in np.argsort(numbers, kind="stable")]
    for column in layout.columns(Role.TIME)[:1]:
        texts = [re.sub(r" ?(GMT|UTC)\S*", "", column.text(row), flags=re.IGNORECASE) for row in rows]
        readings = (False,) if texts[0][:4].isdigit() else (False, True)  # 3/4 is in March or in April
        orders = {_time_order(texts, day_first) for day_first in readings}
        if len(orders) == 1 and (order := orders.pop()):
            return [rows[index] for index in order]
    return None


def _time_order(texts: list[str], day_first: bool) -> tuple[int, ...] | None:
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    return None if times.hasnans else tuple(np.argsort(times, kind="stable"))


def note_namesakes(students: tuple[str, ...], ids: tuple[str, ...], notes: list[str]) -> None:
    repeated = [name for (name, _), count in Counter(zip(students, ids, strict=True)).items() if count > 1]
    if repeated:
        notes.append(f"On more than one row, and kept as different students: {listed(repeated)}.")


def refuse_unrecognised_long(layout: Layout, students: tuple[str, ...]) -> None:
    """Names or questions over and over mean a row for each answer, which must not be read as so many students."""
    if len(students) <= 5 or len(layout.questions) >= 4 or layout.is_long:
        return
    listed_questions = [c for c in layout.columns(Role.IGNORE) if word(c.heading) in words.QUESTION]
    if min(Counter(students).values()) > 1 or any(1 < len(c.values) < len(students) for c in listed_questions):
        raise InputError(
            "The same names or questions are on several rows. If each row is one answer, give the column that names "
            "the question the role “item”, and the marks the role “score” (--role COLUMN=item)."
        )
