"""Whose answer to which question each row of a long table holds.

Typists, merged cells and pivot tables leave out a name or a question that would repeat the one above.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdm_core.arrays import Bools, Ints
from cdm_core.data import words
from cdm_core.data.grid import Column, group_numbers
from cdm_core.data.layout import Layout
from cdm_core.data.options import IDENTITY_ROLES, Role
from cdm_core.data.text import fold, quoted, word
from cdm_core.errors import InputError

_MOST_NAMING_COLUMNS = 6  # every combination of empty ones costs a pass
_STATISTICS = words.OTHER_ROW - {"min"}  # Min and Max are also names
_ABOUT_QUESTIONS = (words.KEY | words.MAXIMUM) - {"max", "maximo"}


@dataclass(frozen=True, eq=False)
class Entries:
    """Each field has a value for every row of the table."""

    holds_answer: Bools
    is_statistic: Bools  # a total or an average
    student_row: Ints  # the row that names the student most fully
    question_row: Ints


def find_entries(layout: Layout, question: Column, marks: Column) -> Entries:
    identity = layout.columns(*IDENTITY_ROLES)
    names_given = np.sum([column.filled for column in identity], axis=0)
    _refuse_rows_about_questions(identity, names_given == 1)
    holds_answer, question_row = _question_rows(question, marks, names_given > 0)
    item = group_numbers([question])[question_row]
    naming = layout.columns(*IDENTITY_ROLES, Role.ATTEMPT)[:_MOST_NAMING_COLUMNS]
    student_row = _student_rows(naming, item, holds_answer)
    student = group_numbers(identity)[student_row]

    def adds_up(parts: Bools) -> Bools:
        """Where a mark is the sum of these among its student's."""
        earned = np.bincount(student, np.where(parts, np.nan_to_num(marks.numbers), 0))
        return np.abs(marks.numbers - earned[student]) < 0.01

    is_label = np.any([column.map(_names_a_statistic, bool) for column in identity], axis=0)
    is_about_class = (is_label & (names_given == 1))[student_row]
    is_total = question.map(lambda text: word(text) in words.TOTALS, bool)[question_row]
    if not adds_up(holds_answer & ~is_total)[is_total & ~is_about_class].all():  # then “Sum” is a topic
        is_total &= question.map(lambda text: word(text) not in words.ALSO_TOPICS, bool)[question_row]
    is_unasked = marks.answered & ~holds_answer
    if (unclear := is_unasked & (names_given > 0) & ~is_about_class & ~adds_up(holds_answer & ~is_total)).any():
        raise InputError(
            f"The cell {question.address(int(unclear.argmax()))} is empty. Name the question, or delete the row."
        )
    is_statistic = is_about_class | is_total | is_unasked
    holds_answer = holds_answer & ~is_statistic
    # A name with nothing beside or under it is an absent student, whom any question keeps on the list.
    has_answers = np.bincount(student, holds_answer)[student] > 0
    is_absent = (names_given > 0) & ~has_answers & ~is_statistic & ~pd.Series(student).duplicated().to_numpy()
    question_row = np.where(is_absent, question_row[holds_answer.argmax()], question_row)
    holds_answer |= is_absent & holds_answer.any()
    for column in layout.columns(Role.ID, Role.EMAIL):
        rows = np.flatnonzero(holds_answer & column.filled[student_row])
        _refuse_split_student(column.take(student_row[rows]), student[rows], item[rows])
    return Entries(holds_answer, is_statistic, student_row, question_row)


def _names_a_statistic(text: str) -> bool:
    is_of_some = fold(text).endswith(" total") or bool(words.GROUP_STATISTIC.fullmatch(text))
    return is_of_some or (word(text) in _STATISTICS and not text[-1].isdigit())


def _refuse_rows_about_questions(identity: list[Column], has_one_name: Bools) -> None:
    for column in identity:
        if (found := has_one_name & column.map(lambda text: word(text) in _ABOUT_QUESTIONS, bool)).any():
            first = int(found.argmax())
            raise InputError(
                f"The cell {column.address(first)} holds {quoted(column.text(first))} in place of a student. In a "
                "table with a row for each answer, give the key and the full marks columns of their own."
            )


def _question_rows(question: Column, marks: Column, has_name: Bools) -> tuple[Bools, Ints]:
    """Which rows hold an answer, and the row that names each one's question."""
    own_row = np.arange(len(has_name))
    if (~question.filled & marks.filled & has_name).sum() >= question.filled.sum():
        above = np.maximum.accumulate(own_row * question.filled)
        return question.filled[above] & (has_name | marks.filled), above
    is_absence = ~question.filled & has_name & marks.among(words.ABSENT)  # any question keeps them on the list
    return question.filled | is_absence, np.where(is_absence, question.filled.argmax(), own_row)


def _student_rows(naming: list[Column], item: Ints, holds_answer: Bools) -> Ints:
    """A row with gaps joins the nearest fuller one that agrees, unless it would then meet a question once too often."""
    given = np.sum([column.filled << place for place, column in enumerate(naming)], axis=0)  # as bits
    source = np.arange(len(item))
    for bits in sorted(pd.unique(given).tolist(), key=int.bit_count, reverse=True)[1:]:
        known = [column for place, column in enumerate(naming) if bits >> place & 1]
        is_fuller = (given & bits == bits) & (given != bits)
        fuller = pd.Series(source).where(is_fuller).groupby(group_numbers(known) if known else 0 * given)
        nearest = fuller.ffill().fillna(fuller.bfill()) if known else fuller.ffill()
        joins = (given == bits) & nearest.notna().to_numpy()
        joined = np.where(joins, nearest, source).astype(int)
        person = group_numbers(naming)[joined]
        before, after = (_attempts(person, item, counted) for counted in (~joins, ~joins | holds_answer))
        source = np.where(after[person] > before[person], source, joined)
    return source


def _attempts(person: Ints, item: Ints, counted: Bools) -> Ints:
    """For each person, the most times that they meet any one question."""
    pairs, times = np.unique(person[counted] * len(item) + item[counted], return_counts=True)
    most = np.zeros(len(person), dtype=int)
    np.maximum.at(most, pairs // len(item), times)
    return most


def _refuse_split_student(ids: Column, student: Ints, item: Ints) -> None:
    """Two people who share an ID would both answer some question."""
    rows = pd.DataFrame({"id": group_numbers([ids]), "student": student, "item": item})
    rows = rows[rows.groupby("id").student.transform("nunique") > 1]
    rows = rows[~rows.duplicated(["id", "item"]).groupby(rows.id).transform("any")].drop_duplicates("student")
    if len(rows):
        first, second = rows.index[rows.id == rows.id.iloc[0]][:2]
        raise InputError(
            f"The cells {ids.address(first)} and {ids.address(second)} both hold {quoted(ids.text(first))}, but their "
            "rows name the student differently. Make them agree, or give each student an ID of their own."
        )
