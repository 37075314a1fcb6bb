"""The reason for each verdict, in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

from cdm_core.analysis.verdicts import FRAGILE, HAS_IT, NOT_ASSESSED, NOT_YET, UNCLEAR, VERDICTS
from cdm_core.arrays import Bools, Ints
from cdm_core.data.responses import MISSING
from cdm_core.data.text import counted, joined, listed
from cdm_core.teaching.average import AverageModel
from cdm_core.teaching.view import ClassView, question_labels

_WEAK_EVIDENCE = np.log(2)  # a skill's own questions do not even double the odds of the verdict
_OPENINGS = {
    HAS_IT: "Likely has this skill ({})",
    UNCLEAR: "Cannot tell yet ({} of having it)",
    NOT_YET: "Likely does not have this skill yet ({} of having it)",
}


def evidence(view: ClassView, students: Sequence[int] | None = None) -> pd.DataFrame:
    """One row for each student and skill, indexed by the student's position in the view.

    The columns are `student`, `skill`, `verdict`, `summary`, `why`, and the questions got `right` and `wrong`.
    """
    chosen = np.arange(len(view.rows)) if students is None else np.asarray(students)
    average = AverageModel(view.results.fit)
    parts = [_on_skill(view, average, chosen, skill) for skill in range(len(view.qmatrix.skills))]
    return pd.concat(parts).sort_index(kind="stable")


def _on_skill(view: ClassView, average: AverageModel, students: Ints, skill: int) -> pd.DataFrame:
    answers, verdicts = view.answers[students], view.verdicts[students]
    own = view.qmatrix.needs[:, skill]
    without_own = np.where(own, MISSING, answers)
    weight = logit(average.mastery(answers, skill)) - logit(average.mastery(without_own, skill))
    borrowed = np.where(verdicts[:, skill] == HAS_IT, weight, -weight) < _WEAK_EVIDENCE
    labels = np.array(question_labels(view.qmatrix), dtype=object)
    rows = []
    for student, row, held, is_borrowed in zip(students, answers, verdicts, borrowed, strict=True):
        right, wrong, verdict = own & (row == 1), own & (row == 0), held[skill]
        summary, why = "No question on this skill was answered.", []
        if verdict != NOT_ASSESSED:
            opening = _OPENINGS[verdict].format(view.thresholds.chances(view.probabilities[student, skill]))
            summary = f"{opening}; {right.sum()} of {counted(int((right | wrong).sum()), 'question')} right."
            why = [_against_count(view, skill, held, right, wrong), _basis(view, verdict, right | wrong, is_borrowed)]
        reasons = " ".join(filter(None, [*why, FRAGILE * bool(view.fragile[student, skill])]))
        questions = (joined(labels[which].tolist()) for which in (right, wrong))
        rows.append((view.names[student], view.qmatrix.skills[skill], VERDICTS[verdict], summary, reasons, *questions))
    return pd.DataFrame(rows, students, ["student", "skill", "verdict", "summary", "why", "right", "wrong"])


def _against_count(view: ClassView, skill: int, verdicts: Ints, right: Bools, wrong: Bools) -> str:
    """Why the verdict is not what counting right answers suggests. Empty if it is."""
    verdict, rule = verdicts[skill], view.results.fit.spec.model
    share = right.sum() / (right | wrong).sum()
    if share <= {HAS_IT: 0.5, UNCLEAR: 0.25}.get(verdict, -1):
        count, others = _shared_with(view, skill, wrong, verdicts != HAS_IT)
        if count and rule != "dino":
            return f"{counted(count, 'wrong answer')} may be down to {others} instead."
        return "The wrong answers may be slips: students who have the skill also miss some."
    if share >= {NOT_YET: 0.5, UNCLEAR: 0.75}.get(verdict, 2):
        count, others = _shared_with(view, skill, right, verdicts == HAS_IT)
        if count and rule != "dina":
            return f"{counted(count, 'right answer')} may be thanks to {others} instead."
        return "The right answers may be lucky: students without the skill also get some."
    return ""


def _shared_with(view: ClassView, skill: int, questions: Bools, suspects: Bools) -> tuple[int, str]:
    """How many of the questions also need one of the suspect skills, and the names of those skills."""
    shared = view.qmatrix.needs[questions] & suspects & (np.arange(len(suspects)) != skill)
    names = (name for name, is_shared in zip(view.qmatrix.skills, shared.any(axis=0), strict=True) if is_shared)
    return int(shared.any(axis=1).sum()), listed(names, 2)


def _basis(view: ClassView, verdict: int, answered: Bools, is_borrowed: bool) -> str:
    has_others = len(view.qmatrix.skills) > 1
    if is_borrowed and verdict != UNCLEAR:
        source = "the other skills and what is usual" if has_others else "what is usual"
        return f"This rests on {source} in the class, more than on these questions."
    if (view.qmatrix.needs[answered].sum(axis=1) > 1).all():
        return "No answer tests this skill alone, so this rests partly on the other skills."
    return ""
