"""Tables with a row for each answer, as people type them and as pivot tables leave them."""

import numpy as np
import pytest

from cdm_core.errors import InputError
from tests.data.sheets import read, shown

STUDENTS = [("Ada King", "s101"), ("Bo Lund", "s102"), ("Min", "s103"), ("Bo Lund", "s104"), ("Ed Oak", "s105")]
MARKS = np.array([[0, 1, 1, 0], [1, 1, 1, 1], [0, 0, 0, 0], [1, 0, 0, 1], [1, 1, 0, 1]])
QUESTIONS = ("Halve", "Sum", "Round", "Mean")


def by_student(who, before=lambda *_: [], after=lambda *_: []):
    lines = ["Name,ID,Question,Score"]
    for (name, code), marks in zip(STUDENTS, MARKS, strict=True):
        answers = [f"{who(name, code, n)},{QUESTIONS[n]},{mark}" for n, mark in enumerate(marks)]
        lines += [*before(name, code, marks), *answers, *after(name, code, marks)]
    return lines


def by_question(what, before=lambda question: []):
    lines = ["Question,Max points,Name,ID,Score"]
    for question, marks in zip(QUESTIONS, MARKS.T, strict=True):
        answers = [f"{what(question, n)},{','.join(STUDENTS[n])},{1 + mark}" for n, mark in enumerate(marks)]
        lines += [*before(question), *answers]
    return lines


def in_full(name, code, n):
    return f"{name},{code}"


def only_first(name, code, n):
    return "," if n else f"{name},{code}"


SHEETS = {
    "in full": by_student(in_full),
    "student on the first row": by_student(only_first),
    "ditto marks": by_student(lambda name, code, n: "〃,〃" if n else f"{name},{code}"),
    "a pivot table's totals": by_student(only_first, after=lambda name, code, marks: [f"{name} Total,,,{marks.sum()}"]),
    "name on the first row": by_student(lambda name, code, n: f"{name * (not n)},{code}"),
    "ID on the first row": by_student(lambda name, code, n: f"{name},{code * (not n)}"),
    "name on the last row": by_student(lambda name, code, n: f"{name * (n == 3)},{code}"),
    "one ID forgotten": by_student(lambda name, code, n: f"{name},{code * ((code, n) != ('s105', 0))}"),
    "student on a row above": by_student(lambda *_: ",", before=lambda name, code, _: [f"{name},{code},,"]),
    "total beside the student": by_student(lambda *_: ",", before=lambda name, code, m: [f"{name},{code},,{m.sum()}"]),
    "totals": by_student(in_full, after=lambda name, code, marks: [f"{name},{code},Total,{marks.sum()}"]),
    "totals under a first row": by_student(only_first, after=lambda name, code, marks: [f",,Total,{marks.sum()}"]),
    "unlabelled totals": by_student(in_full, after=lambda name, code, marks: [f"{name},{code},,{marks.sum()}"]),
    "subheadings": by_student(in_full, before=lambda name, code, _: [f"Period {code[-1]},,,"]),
    "a ruled line": [*by_student(in_full), "-----,,,"],
    "a remark": [*by_student(in_full), "", "Exported on Monday,,,"],
    "averages": [*by_student(only_first), "Class average,,Halve,0.6", ",,Sum,0.6", "Total,,,11"],
    "question on the first row": by_question(lambda question, n: "," if n else f"{question},2"),
    "full marks given once": by_question(lambda question, n: f"{question},{'2' * (n == 1)}"),
    "question on a row above": by_question(lambda *_: ",", before=lambda question: [f"{question},2,,,"]),
}


@pytest.mark.parametrize("lines", SHEETS.values(), ids=SHEETS)
def test_every_way_of_typing_gives_the_same_answers(lines):
    responses = read("|".join(lines)).responses
    assert list(zip(responses.students, responses.ids, strict=True)) == STUDENTS
    assert responses.items == QUESTIONS
    assert responses.answers.tolist() == MARKS.tolist()


def test_the_account_mentions_totals():
    assert "Left out, as totals or averages: 5 rows, starting with row 6." in read("|".join(SHEETS["totals"])).notes


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ("Ana,a1,a,1|Ana,a1,b,0|,,a,0|,,b,1", "Ana:10 2:01"),  # someone unnamed
        ("Ana,a1,a,1|Ana,a1,b,0|Ana,,a,0|Ana,,b,1", "Ana:10 Ana:01"),  # a namesake with no ID
        ("Ana,a1,a,1|,,b,0|Ben,b2,a,1|,,b,1|Ana,a1,a,0|,,b,1", "Ana:10 Ben:11"),  # a second attempt
        ("Ana,a1,a,1|Ana,a1,b,0|Cy,c3,,absent|Ben,b2,a,0|Ben,b2,b,1", "Ana:10 Cy:-- Ben:01"),
        ("Ana,a1,a,1|Ana,a1,b,0|Cy,c3,,|Ben,b2,a,0|Ben,b2,b,1|Di,,,", "Ana:10 Cy:-- Ben:01 Di:--"),
        ("Ana,a1,a,1|Ana,a1,b,1|Ana,a1,Sum,2|Ben,b2,a,0|Ben,b2,b,1|Ben,b2,Sum,1", "Ana:11 Ben:01"),
    ],
)
def test_rows_that_only_look_alike(rows, wanted):
    assert shown(read(f"Name,ID,Question,Score|{rows}")) == wanted


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Ana,a1,a,1|Anna,a1,b,0|Ben,b2,a,0|Ben,b2,b,1", "cells B2 and B3 both hold “a1”"),
        ("Ana,a1,a,1|Ana,a1,,0|Ben,b2,a,0|Ben,b2,b,1", "cell C3 is empty"),
        ("Max marks,,a,1|Max marks,,b,1|Ben,b2,a,0|Ben,b2,b,1", "cell A2 holds “Max marks” in place of a student"),
    ],
)
def test_unclear_rows_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read(f"Name,ID,Question,Score|{rows}")


def test_a_manual_score_wins_from_either_side():
    assert shown(read("Name,Question,Manual Score,Auto Score|Ana,a,1,0|Ana,b,,1|Ben,a,,0|Ben,b,0,1")) == "Ana:11 Ben:00"


def test_two_quizzes_are_read_together_only_if_their_questions_differ():
    first = "Name,Quiz,Question,Score|Ana,1,a,1|Ana,1,b,0"
    assert shown(read(f"{first}|Ana,2,c,1|Ana,2,d,1|Ben,2,c,0|Ben,2,d,1")) == "Ana:1011 Ben:--01"
    with pytest.raises(InputError, match="“Quiz” names several quizzes"):
        read(f"{first}|Ana,2,a,1|Ana,2,b,1|Ben,2,a,0|Ben,2,b,1")
