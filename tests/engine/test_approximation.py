import numpy as np
import pytest

from cdm_core import PRESETS, Design, InputError, ModelSpec, balanced_qmatrix, fit, load_sample, simulate
from cdm_core.data import QMatrix
from cdm_core.engine import planning
from cdm_core.engine.fit import prepare


def test_the_approximation_agrees_with_nuts_on_ample_data():
    truth = simulate(Design(ModelSpec(), 2000, balanced_qmatrix(3, 14)))
    exact, approximate = (fit(truth, method=method) for method in ("nuts", "approximate"))
    assert approximate.summary["method"] == "approximate"
    assert "passed its check" in approximate.report[0]
    np.testing.assert_allclose(approximate.students.iloc[:, 2:], exact.students.iloc[:, 2:], atol=0.02)
    np.testing.assert_allclose(approximate.items.sd, exact.items.sd, rtol=0.15)


def test_a_poor_approximation_gives_no_verdicts_and_auto_falls_back_to_nuts(monkeypatch):
    options = {"model": "lca", "classes": 4, "prior": PRESETS["flat"].changed(answer_concentration=0.2)}
    refused = fit(load_sample("carcinoma"), method="approximate", **options)
    assert not refused.converged
    assert "failed its check" in refused.report[0]
    monkeypatch.setattr(planning, "_LONGEST_NUTS_SECONDS", 0)
    monkeypatch.setattr("cdm_core.engine.nuts._MOST_DRAWS", 1000)
    assert fit(load_sample("carcinoma"), **options).summary["method"] == "nuts"
    assert fit(load_sample("class28")).summary["method"] == "approximate"


@pytest.mark.parametrize(
    ("students", "skills", "structure", "method"),
    [
        (30, 8, "free", "nuts"),
        (3000, 4, "free", "nuts"),
        (30_000, 6, "free", "approximate"),
        (700, 14, "independent", "nuts"),
        (20_000, 12, "higher-order", "approximate"),
    ],
)
def test_auto_goes_by_size(students, skills, structure, method):
    truth = simulate(Design(ModelSpec(structure=structure), students, balanced_qmatrix(skills, 30)))
    assert planning.plan(*prepare(truth.responses, truth.qmatrix, truth.model.spec), "auto").method == method


def test_thirteen_skills_are_sampled_exactly_and_only_the_draws_that_fit_in_memory_are_kept(monkeypatch):
    """Each skill has questions of its own, so weighting draws from its prior gives its posterior."""
    monkeypatch.setattr("cdm_core.engine.nuts._MOST_VALUES", 2000 * 2**13)
    quiz = balanced_qmatrix(13, 26)
    quiz = QMatrix(tuple(f"Q{n}" for n in range(52)), quiz.skills, np.vstack([quiz.needs] * 2))
    truth = simulate(Design(ModelSpec(structure="independent"), 40, quiz))
    results = fit(truth, structure="independent", prior="case-study")
    assert (results.summary["method"], results.summary["draws"]) == ("nuts", 2000)

    rng = np.random.default_rng(0)
    (guess, slip), rate = rng.beta(5, 25, (2, 200_000, 4)), rng.random((200_000, 1))
    for skill in (0, 6, 12):
        right = truth.responses.answers[:, quiz.needs[:, skill]].T
        having = rate * np.exp(np.log(1 - slip) @ right + np.log(slip) @ (1 - right))
        either = having + (1 - rate) * np.exp(np.log(guess) @ right + np.log(1 - guess) @ (1 - right))
        weight = either.prod(axis=1) / either.prod(axis=1).sum()
        mastery = weight @ (having / either)
        monte_carlo_error = np.sqrt(weight @ (having / either - mastery) ** 2 * (1 / 1000 + weight @ weight))
        assert (np.abs(results.scores.traits[:, skill] - mastery) < 4 * monte_carlo_error).all()


def test_mixed_membership_is_not_approximated():
    with pytest.raises(InputError, match="Use NUTS"):
        fit(load_sample("three_groups"), model="mixed-membership", method="approximate")
