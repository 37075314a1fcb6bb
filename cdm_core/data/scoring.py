"""From cells to right, wrong or missing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cdm_core.arrays import Bools, Floats, Ints
from cdm_core.data import words
from cdm_core.data.keys import key_needed
from cdm_core.data.layout import Layout, Question
from cdm_core.data.options import ReadOptions
from cdm_core.data.responses import MISSING
from cdm_core.data.text import NUMBER, counted, fold, joined, number, quoted
from cdm_core.errors import InputError

_OUT_OF = re.compile(rf"(?P<score>-+|-?{NUMBER}) ?/ ?(?P<maximum>{NUMBER})")
_SYMBOL_VALUES = dict.fromkeys(words.TICKS, 1.0) | dict.fromkeys(words.CROSSES, 0.0)
_TYPE_A_MARK = "Type 1 for right or 0 for wrong, or leave it empty."
_STATE_MAXIMA = f"{_TYPE_A_MARK} If questions are worth more, add a row “Max marks” under the headings."

Place = Callable[[Question, int], str]
"""Words for where a question's cell is, such as “cell D7 (Q3, Ana)”."""


@dataclass(frozen=True, eq=False)
class Scored:
    answers: Ints
    categories: tuple[tuple[str, ...], ...] = ()
    skipped: int = 0


def score_and_maximum(text: str) -> tuple[float, float]:
    """A platform's score, written as “1” or as “1.00 / 2”; NaN for whichever is not there."""
    match = _OUT_OF.fullmatch(text)
    return (number(match["score"]), number(match["maximum"])) if match else (number(text), np.nan)


def refuse_cells(question: Question, stray: Bools, place: Place, cure: str = _TYPE_A_MARK) -> None:
    if stray.any():
        first = int(stray.argmax())
        raise InputError(f"The {place(question, first)} holds {quoted(question.cells.text(first))}. {cure}")


def right_or_wrong(layout: Layout, sat: Bools, options: ReadOptions, place: Place, notes: list[str]) -> Scored:
    questions = layout.questions
    marked = [question for question in questions if question.chosen or not question.key]
    if layout.is_scored:
        credits = _platform_credit(layout, marked, place, notes)
    else:
        credits = _typed_credit(marked, layout.platform is not None, place, notes)
    credit_of = dict(zip(marked, credits, strict=True))
    blank_is_wrong = bool(layout.platform and layout.platform.blank_is_wrong)
    pass_mark = options.pass_mark or 1.0
    answers = np.full((len(sat), len(questions)), MISSING, dtype=np.int8)
    skipped_wrong = skipped_missing = part_marks = unmarked = 0
    for question, column in zip(questions, answers.T, strict=True):
        credit = credit_of[question] if question in credit_of else _keyed_credit(question)
        blank, declined = _skips(question, credit)
        skipped, has_credit = (blank | declined) & sat, ~np.isnan(credit) & sat
        counts_wrong = skipped & (options.blank == "wrong" if options.blank else declined | blank_is_wrong)
        # The margin allows for a platform's rounding of rescaled marks.
        column[has_credit] = credit[has_credit] >= pass_mark - 1e-3
        column[skipped] = np.where(counts_wrong[skipped], 0, MISSING)
        skipped_wrong += int(counts_wrong.sum())
        skipped_missing += int((skipped & ~counts_wrong).sum())
        part_marks += int(((credit > 0) & (credit < 1 - 1e-3) & sat).sum())
        unmarked += int((sat & ~has_credit & ~skipped & ~question.cells.among(words.ABSENT)).sum())

    if skipped_missing and not (options.blank or layout.platform or (answers == 0).any()) and len(sat) > 4:
        raise InputError(
            "Every cell is either right or blank. Say whether a blank is wrong or missing (--blank wrong)."
        )
    if part_marks:
        needed = "full marks" if pass_mark == 1 else f"at least {pass_mark:.0%} of full marks"
        notes.append(f"{counted(part_marks, 'answer')} had part marks. Right means {needed}.")
    if skipped_wrong:
        notes.append(f"Counted as wrong: {counted(skipped_wrong, 'skipped answer')}.")
    if skipped_missing:
        notes.append(f"Counted as missing, not as wrong: {counted(skipped_missing, 'blank')}.")
    if unmarked:
        notes.append(f"Counted as missing: {counted(unmarked, 'answer')} not marked yet.")
    return Scored(answers, skipped=skipped_wrong + skipped_missing)


def _skips(question: Question, credit: Floats) -> tuple[Bools, Bools]:
    """The cells that are merely blank, and those that the file itself records as not answered."""
    cells, unscored = question.cells, np.isnan(credit)
    blank, declined = cells.among(words.BLANK) & unscored, cells.among(words.UNANSWERED) & unscored
    if question.chosen is None:
        return blank, declined
    left_empty = question.chosen.among({"", *words.UNANSWERED})
    is_dash = unscored & cells.answered
    declined |= left_empty & ((credit == 0) | is_dash | (blank & question.chosen.among(words.UNANSWERED)))
    return blank & left_empty, declined


def _keyed_credit(question: Question) -> Floats:
    # The key comes first, because “Na” or “-” can be a right answer.
    return np.where(question.cells.among({fold(question.key)}), 1, np.where(question.cells.answered, 0, np.nan))


def _platform_credit(layout: Layout, questions: list[Question], place: Place, notes: list[str]) -> list[Floats]:
    if layout.platform and layout.platform.right_mark:
        marks = {layout.platform.right_mark}
        return [np.where(q.cells.answered, q.cells.among(marks), np.nan) for q in questions]
    credits, unstated = [], False
    for question in questions:
        scores, maxima = question.cells.map(score_and_maximum, float).T
        stray = question.cells.answered & np.isnan(scores) & np.isnan(maxima)
        refuse_cells(question, stray, place, "Type the marks that it earned, or leave it empty.")
        maxima = np.where(np.isnan(maxima), question.maximum, maxima)
        if np.isnan(maxima).all():
            maxima, unstated = np.full_like(scores, np.fmax.reduce(scores, initial=0) or 1), True
        refuse_cells(question, scores > 2 * maxima, place, "That is far above full marks. Correct it.")
        credits.append(np.maximum(scores, 0) / np.where(maxima > 0, maxima, np.nan))
    if unstated:
        notes.append("The file does not state full marks, so each question's top score is taken as full marks.")
    return credits


def _typed_credit(questions: list[Question], is_form: bool, place: Place, notes: list[str]) -> list[Floats]:
    """Typed marks are all numbers, all ticks and crosses, or all shares of full marks. Anything else is a slip."""
    answered = sum(int(question.cells.answered.sum()) for question in questions)
    # Answers such as “3/4” look like marks, but are not mostly nothing or everything.
    shares = [question.cells.map(_share_of_full_marks, float) for question in questions]
    if 2 * sum(int(((share == 0) | (share == 1)).sum()) for share in shares) > answered and not is_form:
        for question, share in zip(questions, shares, strict=True):
            stray = question.cells.answered & ~((share >= 0) & (share <= 1))
            refuse_cells(question, stray, place, "Type the mark as the others are typed, or leave it empty.")
        return shares

    ticks, crosses = (_count(questions, symbols) for symbols in (words.TICKS, words.CROSSES))
    if ticks and 2 * (ticks + crosses) > answered and not is_form:
        values = [q.cells.map(lambda text: _SYMBOL_VALUES.get(fold(text), np.nan), float) for q in questions]
        for question, value in zip(questions, values, strict=True):
            stray = question.cells.answered & np.isnan(value)
            refuse_cells(question, stray, place, "Type a tick or a cross, or leave it empty.")
        return values

    values = [question.cells.numbers for question in questions]
    numbers, zeros, above_one = (
        sum(int(test(value).sum()) for value in values) for test in (np.isfinite, lambda v: v == 0, lambda v: v > 1)
    )
    is_binary = above_one < max(3, 0.1 * numbers)
    is_stated = any(np.isfinite(question.maximum).any() for question in questions)
    is_marks = is_stated or (2 * numbers >= answered and (is_binary or zeros > 0.02 * answered))
    if questions and (is_form or not is_marks):
        raise key_needed(questions)
    credits, inferred = [], []
    for question, value in zip(questions, values, strict=True):
        refuse_cells(question, question.cells.answered & ~(value >= 0), place)
        maximum = question.maximum
        if np.isnan(maximum).all():
            maximum = _top_mark(question, value, is_binary, place)
            inferred += [f"{quoted(question.name)} {maximum:g}"] if maximum > 1 else []
        refuse_cells(question, value > maximum, place, "That is more than full marks. Correct one or the other.")
        credits.append(value / np.where(np.greater(maximum, 0), maximum, np.nan))
    if inferred:
        notes.append(f"The file does not state full marks, so the top score is used: {joined(inferred)}.")
    return credits


def _share_of_full_marks(text: str) -> float:
    """Of “50%” or “1/2”; otherwise NaN."""
    score, maximum = (number(text[:-1].strip()), 100) if text.endswith("%") else score_and_maximum(text)
    return score / maximum if maximum > 0 else np.nan


def _count(questions: Sequence[Question], folded: frozenset[str]) -> int:
    return sum(int(question.cells.among(folded).sum()) for question in questions)


def _top_mark(question: Question, values: Floats, grid_is_binary: bool, place: Place) -> float:
    """The top score as full marks, provided that it cannot be a typing slip or a code for “missing”."""
    top = float(np.fmax.reduce(values, initial=1))
    if top == 1:
        return top
    at_top, runner_up = values == top, values[values < top].max(initial=0)
    is_rare = at_top.sum() < max(3, 0.15 * np.isfinite(values).sum())
    is_far = top > 2 * runner_up + 1 if runner_up else top in (9, 99, 999)
    if is_far or (is_rare and (grid_is_binary or top > runner_up + 3)):
        refuse_cells(question, at_top, place, _STATE_MAXIMA)
    return top
