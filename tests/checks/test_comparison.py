from dataclasses import replace

import numpy as np
import pytest

from cdm_core import InputError, fit, load_sample
from cdm_core.checks.comparison import comparable, compare, same_answers
from cdm_core.checks.leave_one_out import leave_one_out


def test_loo_equals_the_conjugate_answer_and_leaves_out_one_student_not_one_pattern():
    sample = load_sample("carcinoma")
    answers = sample.responses.answers[::4].copy()
    answers[0], answers[1, :3] = -1, -1
    names = sample.responses.students[::4]
    dataset = replace(sample, responses=replace(sample.responses, students=names, ids=names, answers=answers))
    found = leave_one_out(fit(dataset, model="lca", classes=1)).tables["loo_by_student"]
    # Under a flat prior, the others predict an answer with (those who gave it + 1) / (those who answered + 2).
    alike, answered = (answers[:, None] == answers).sum(axis=1), answers >= 0
    exact = np.log(alike / (answered.sum(axis=0) + 1), where=answered, out=np.zeros(answers.shape)).sum(axis=1)
    assert np.unique(answers, axis=0, return_counts=True)[1].max() > 3
    assert found.elpd_loo.isna().tolist() == [True] + [False] * (len(answers) - 1)
    assert (found.pareto_k[1:] < 0.7).all()
    assert found.elpd_loo[1:].tolist() == pytest.approx(exact[1:], abs=0.05)


def test_loo_prefers_the_lcdm_on_ecpe(ecpe_dina):
    found = compare([ecpe_dina, fit(load_sample("ecpe"), model="lcdm", method="nuts")], ["DINA", "LCDM"])
    table = found.tables["comparison"]
    assert table.fit.tolist() == ["LCDM", "DINA"]
    assert table.difference[1] < -3 * table.difference_se[1] < 0
    assert table.elpd_loo[1] == pytest.approx(ecpe_dina.summary["elpd_loo"], abs=1)
    assert "clear margin" in found.notes[0]


def test_diagnostic_class_and_ml_fits_share_a_table(class_results):
    dataset = class_results.dataset
    others = [fit(dataset, method="ml"), fit(dataset, model="ordered-lca", classes=2)]
    table = compare([*others, class_results], ["ml", "stages", "dina"]).tables["comparison"].set_index("fit")
    gaps = leave_one_out(others[1]).tables["loo_by_student"].elpd_loo - class_results.scores.elpd
    assert table.index.tolist() == ["dina", "stages", "ml"]
    assert table.difference_se["stages"] == pytest.approx(gaps.std() * np.sqrt(27), rel=0.01)
    assert table.bic["ml"] == others[0].summary["bic"]
    assert np.isnan(table.elpd_loo["ml"])


def test_only_fits_to_the_same_answers_are_compared(class_results, ecpe_ml):
    responses = class_results.fit.responses
    changed = responses.answers.copy()
    changed[0, 0] = 1 - changed[0, 0]
    assert not same_answers(responses, replace(responses, answers=changed))
    assert same_answers(responses, replace(responses, items=responses.items[::-1], answers=responses.answers[:, ::-1]))
    assert list(comparable([ecpe_ml, class_results], class_results)) == [f"2. {class_results.settings}"]
    with pytest.raises(InputError, match="different answers"):
        compare([class_results, ecpe_ml])
