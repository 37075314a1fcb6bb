"""One printable page for each student, in one HTML file. A page names nobody else and ranks nobody."""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from cdm_core import limits
from cdm_core.analysis.verdicts import HAS_IT, NOT_ASSESSED, NOT_YET
from cdm_core.data.text import listed, quoted
from cdm_core.reports.documents import render
from cdm_core.teaching.evidence import evidence
from cdm_core.teaching.follow_up import follow_ups
from cdm_core.teaching.view import ClassView, question_labels

MOST_STUDENTS = 5000
_WIDTH, _HEIGHT = 525, 700  # points: what fits on both A4 and Letter
_LINE = 1.3
_LONGEST_SKILL = 80
_ROOMY_SIZE = 10  # from here up, a skill, its reasons and its questions each start a line
# From roomy to dense: the font size in points, and the columns of the list of questions (0 leaves the list out).
_LAYOUTS = ((11, 1), (10, 1), (9, 1), (9, 2), (8, 2), (8, 3), (7, 3), (9, 0), (8, 0), (7, 0), (6, 0), (5, 0))


def student_pages(view: ClassView, students: Sequence[int] | None = None) -> bytes:
    """For everyone in view, or for those at these positions."""
    count = len(view.rows if students is None else students)
    limits.refuse_above(MOST_STUDENTS, count, "student pages", "Print one class at a time.")
    labels, items = question_labels(view.qmatrix), view.qmatrix.items
    questions = [] if labels == items else list(zip(labels, items, strict=True))
    asks = follow_ups(view)
    first_asks = {ask.Index: ask for ask in asks[~asks.index.duplicated()].itertuples()}
    pages = []
    for student, rows in groupby(evidence(view, students).itertuples(), lambda row: row.Index):
        skills = list(rows)
        steps = _steps(view, student, first_asks.get(student))
        size, columns = _layout(view.names[student], steps, skills, len(questions))
        page = {"name": view.names[student], "steps": steps, "skills": skills, "answers": view.answers[student]}
        pages.append(page | {"size": size, "roomy": size >= _ROOMY_SIZE, "columns": columns})
    return render(
        "student_pages",
        view=view,
        pages=pages,
        questions=questions,
        longest=_LONGEST_SKILL,
        width=_WIDTH,
        height=_HEIGHT,
    )


def _steps(view: ClassView, student: Any, ask: Any) -> dict[str, str]:
    """The strengths and the next step, by heading."""
    verdicts, skills = view.verdicts[student], view.qmatrix.skills
    strengths, to_learn, unseen = (
        [skill for skill, verdict in zip(skills, verdicts, strict=True) if verdict == wanted]
        for wanted in (HAS_IT, NOT_YET, NOT_ASSESSED)
    )
    if len(unseen) == len(skills):
        return {"Next step": "Sit the quiz: there are no answers yet."}
    steps = []
    if to_learn:
        steps.append(f"Practise {quoted(_first_to_learn(view, to_learn))}.")
    if ask:
        steps.append(f"To check {quoted(ask.skill)}, try a{ask.ask[1:]}.")
    if unseen:
        steps.append(f"Answer a question on {listed(unseen, 2)}.")
    return {
        "Strengths": listed(strengths, 6) if strengths else "This quiz does not show one clearly yet.",
        "Next step": " ".join(steps) or "Ready to move on.",
    }


def _first_to_learn(view: ClassView, missing: list[str]) -> str:
    """Of the missing skills whose prerequisites are not missing too, the one that the most questions need."""
    blocked = {skill for prerequisite, skill in view.results.fit.spec.hierarchy if prerequisite in missing}
    uses = dict(zip(view.qmatrix.skills, view.qmatrix.needs.sum(axis=0), strict=True))
    return max(missing, key=lambda skill: (skill not in blocked, uses[skill]))


def _layout(name: str, steps: dict[str, str], skills: list[Any], n_questions: int) -> tuple[int, int]:
    """The roomiest layout that fits on the page. A document without scripts cannot measure itself."""
    for size, columns in _LAYOUTS:
        across = _WIDTH / size
        lines = 10 + 2 * _lines(name, across / 1.7) + sum(_lines(text, 0.8 * across) + 0.5 for text in steps.values())
        for row in skills:
            parts = [row.skill[:_LONGEST_SKILL], f"{row.summary} {row.why}", f"Right: {row.right}. Wrong: {row.wrong}."]
            lines += 0.7 + sum(
                _lines(part, across - 10) for part in (parts if size >= _ROOMY_SIZE else [" ".join(parts)])
            )
        if columns and n_questions:
            lines += 2.5 + math.ceil(n_questions / columns)
        if lines * _LINE * size <= _HEIGHT:
            break
    return size, columns


def _lines(text: str, across: float) -> int:
    return math.ceil(_ems(text) / across)


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    """The width of a text in Arial, with a little to spare for ragged line ends."""
    return sum(
        1.1 if unicodedata.east_asian_width(letter) in "WF" else 0.75 if letter.isupper() else 0.52 for letter in text
    )
