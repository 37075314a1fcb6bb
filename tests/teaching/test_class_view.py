from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from benchmarks.classrooms import classroom
from cdm_core import fit, load_sample
from cdm_core.analysis.verdicts import FRAGILE, HAS_IT, UNCLEAR, VERDICTS, Thresholds
from cdm_core.data import QMatrix
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError, NotConvergedError
from cdm_core.reports.teacher import REPORT_FILES, report_files
from cdm_core.teaching.evidence import evidence
from cdm_core.teaching.follow_up import follow_ups
from cdm_core.teaching.view import ClassView


def test_thresholds_belong_to_the_confident_verdicts():
    found = Thresholds().verdicts(np.array([0.2, 0.21, 0.79, 0.8, np.nan]))
    assert [VERDICTS[n] for n in found] == ["Not yet", "Unclear", "Unclear", "Has it", "Not assessed"]
    with pytest.raises(InputError):
        Thresholds(0.6, 0.9)


@pytest.mark.parametrize(
    ("probability", "words"),
    [(0.99, "more than 9"), (0.9, "about 9"), (0.78, "nearly 8"), (0.22, "just over 2"), (0.01, "less than 1")],
)
def test_chances_never_claim_certainty_or_cross_a_threshold(probability, words):
    assert Thresholds().chances(probability).startswith(f"{words} chance")


def test_overview_and_groups_match_a_plain_count(class_results):
    view, table = ClassView(class_results, Thresholds(0.1, 0.9)), class_results.students
    groups, need = view.groups(), []
    for skill, not_yet, unclear, has_it, unseen in view.overview.to_numpy():
        chances = table[skill]
        assert (not_yet, has_it, unseen) == ((chances <= 0.1).sum(), (chances >= 0.9).sum(), chances.isna().sum())
        assert not_yet + unclear + has_it + unseen == 28
        reteach = groups[(groups.skill == skill) & (groups.group == "Reteach")]
        assert reteach.student.tolist() == table.student[chances <= 0.1].tolist()
        need.append((not_yet + unclear / 2) / (28 - unseen))
    assert need == sorted(need, reverse=True)
    assert view.overview.skill.iloc[0] in view.lead


def test_evidence_counts_answers_and_explains_every_disagreement(class_results):
    view = ClassView(class_results)
    explained = 0
    for row in evidence(view).itertuples():
        answers = view.answers[row.Index, view.qmatrix.needs[:, view.qmatrix.skills.index(row.skill)]]
        right, asked = (answers == 1).sum(), (answers >= 0).sum()
        assert (f"{right} of {asked} question" in row.summary) == (row.verdict != "Not assessed") == (asked > 0)
        if (row.verdict == "Has it" and 2 * right <= asked) or (row.verdict == "Not yet" and 2 * right >= asked):
            assert " may be " in row.why
            explained += 1
    assert explained > 5


def test_a_skill_hidden_behind_another_is_said_to_rest_on_others():
    responses, qmatrix, _ = classroom(1, students=200, skills=2)
    needs = qmatrix.needs | [True, False]
    results = fit(Dataset("quiz", responses, QMatrix(qmatrix.items, qmatrix.skills, needs)), method="ml")
    reasons = evidence(ClassView(results))
    assert reasons.why[reasons.skill == "Skill 2"].str.contains("other skills").all()
    asks = follow_ups(ClassView(results, Thresholds(0.01, 0.99)))
    assert "A new question that needs only “Skill 2”" in set(asks.ask)


def test_follow_up_is_the_question_with_most_information_by_a_plain_loop():
    results = fit(load_sample("class28"), structure="independent", method="ml")
    view = ClassView(results, Thresholds(0.02, 0.98))
    guess, slip = (results.items.estimate[results.items.parameter == name].to_numpy() for name in ("guess", "slip"))
    rates, needs = results.skills.estimate.to_numpy(), view.qmatrix.needs
    asks = follow_ups(view)
    assert len(asks) == (view.verdicts == UNCLEAR).sum() > 3
    for row in asks.itertuples():
        skill, answers = view.qmatrix.skills.index(row.skill), view.answers[row.Index]
        joint = np.zeros((len(needs), 2, 2))  # question, skill, answer
        for profile in map(np.array, product([0, 1], repeat=4)):
            right = np.array([1 - s if profile[q].all() else g for q, g, s in zip(needs, guess, slip, strict=True)])
            weight = (
                np.where(profile, rates, 1 - rates).prod() * np.where(answers, right, 1 - right)[answers >= 0].prod()
            )
            joint[:, profile[skill]] += weight * np.column_stack([1 - right, right])
        joint = joint / joint[0].sum() + 1e-300
        apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True)
        bits = (joint * np.log2(joint / apart)).sum(axis=(1, 2)) * needs[:, skill]
        assert row.bits == pytest.approx(bits.max(), abs=1e-3)
        assert bits[view.qmatrix.items.index(row.ask.split("“")[1][:-1])] == pytest.approx(bits.max(), abs=1e-3)


def test_one_class_namesakes_and_hidden_names(awkward_results):
    assert {"Sam (no. 9)", "Sam (no. 10)"} < set(ClassView(awkward_results).names)
    view = ClassView(awkward_results, cohort="7B")
    assert view.roster.student.tolist() == list(awkward_results.fit.responses.students[1::2])
    hidden = replace(view, hide_names=True)
    pd.testing.assert_frame_equal(hidden.overview, view.overview)
    assert hidden.rows.tolist() != view.rows.tolist()
    assert all(name.startswith("Student ") for name in hidden.groups().student)
    assert hidden.notes == ("20 sat it.",)
    with pytest.raises(InputError, match="7A"):
        ClassView(awkward_results, cohort="8C")


def test_close_calls_are_marked_in_tables_and_reports(class_results):
    student, skill = np.argwhere(ClassView(class_results).verdicts == HAS_IT)[0]
    other = class_results.scores.traits.copy()
    other[student, skill] = 0.5
    view = ClassView(class_results, alternatives={"other": other})
    assert view.fragile.sum() == 1
    assert f"{view.names[student]} *" in view.members(skill, HAS_IT)
    assert view.verdict_table().iloc[student, 2 + skill] == "Has it *"
    assert [FRAGILE.encode() in content for content in report_files(view).values()].count(True) == 2


@pytest.mark.parametrize(
    ("students", "skills", "settings"),
    [
        (5, 1, {}),
        (40, 3, {"model": "dino", "structure": "higher-order"}),
        (40, 3, {"model": "additive", "structure": "independent"}),
        (40, 3, {"model": "lcdm", "hierarchy": [("Skill 1", "Skill 2")]}),
    ],
)
def test_every_model_is_explained_and_reported(students, skills, settings):
    responses, qmatrix, _ = classroom(2, students=students, skills=skills)
    answers = np.where(np.random.default_rng(0).random(responses.answers.shape) < 0.2, -1, responses.answers)
    answers[0] = -1
    view = ClassView(fit(Dataset("quiz", replace(responses, answers=answers), qmatrix), method="ml", **settings))
    reasons = evidence(view)
    assert len(reasons) == students * skills
    assert set(reasons.verdict[reasons.index == 0]) == {"Not assessed"}
    assert (follow_ups(view).bits >= 0).all()
    assert set(report_files(view)) == set(REPORT_FILES)


def test_there_are_no_verdicts_without_skills_or_convergence(class_results):
    with pytest.raises(InputError, match="hidden classes"):
        ClassView(fit(load_sample("carcinoma"), classes=2, method="ml"))
    with pytest.raises(NotConvergedError):
        ClassView(replace(class_results, fit=replace(class_results.fit, converged=False)))
