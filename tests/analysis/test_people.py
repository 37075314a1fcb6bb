from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, settings
from hypothesis import strategies as st

from cdm_core import InputError, Results, compare_class_counts, fit, load_sample
from cdm_core.analysis.estimates import item_table
from cdm_core.models.mixture import Patterns
from cdm_core.models.model import Draws
from tests.support import SAMPLES, answer_probabilities, loop_posterior


def loop_over_draws(fitted, answers, shares=None):
    """Students by draws: log-likelihoods, and profile probabilities."""
    rows = []
    for probabilities, own_shares in zip(fitted.draws.probabilities, fitted.draws.shares, strict=True):
        items = item_table(fitted.model, Draws(probabilities[None], own_shares[None]))
        table = answer_probabilities(fitted.model, fitted.qmatrix, items)
        rows.append([loop_posterior(row, table, own_shares if shares is None else shares) for row in answers])
    return (np.array([[cell[part] for cell in row] for row in rows]).swapaxes(0, 1) for part in (0, 1))


def few_draws(results, count=40):
    draws = results.fit.draws
    few = replace(draws, probabilities=draws.probabilities[:count], shares=draws.shares[:count])
    return Results(results.dataset, replace(results.fit, draws=few))


def test_mastery_is_the_mean_over_draws_also_where_profiles_merge():
    results = few_draws(fit(load_sample("fraction15")))
    _, by_profile = loop_over_draws(results.fit, results.fit.responses.answers[:20])
    mean = by_profile.mean(axis=1)
    digits = np.array([list(map(int, name)) for name in results.classes["class"]])
    np.testing.assert_allclose(results.profile_probabilities().iloc[:20, 2:], mean, atol=1e-5)
    np.testing.assert_allclose(results.students.iloc[:20, 2:], mean @ digits, atol=1e-5)
    assert results.profiles.profile[:20].tolist() == results.classes["class"][mean.argmax(axis=1)].tolist()
    np.testing.assert_allclose(results.profiles.probability[:20], mean.max(axis=1), atol=1e-5)


def test_elpd_is_that_of_arviz(class_results):
    fitted = class_results.fit
    mixture = fitted.model.mixture(Patterns.of(fitted.responses.answers[fitted.present]))
    by_class = fitted.model.space.by_class(fitted.draws.shares)
    log_likelihood = mixture.posterior(fitted.draws.probabilities, by_class)[1].T
    elpd = array_stats.loo(log_likelihood[:, None])[0]
    assert class_results.summary["elpd_loo"] == pytest.approx(elpd @ mixture.patterns.counts, abs=0.05)


def test_no_verdict_without_evidence(class_results):
    quiz = class_results.fit.qmatrix
    only_first_skill = {
        item: [1, None] for item, needs in zip(quiz.items, quiz.needs, strict=True) if not needs[1:].any()
    }
    scored = class_results.score(pd.DataFrame(only_first_skill))
    assert scored.iloc[:, 2:6].notna().to_numpy().tolist() == [[True, False, False, False], [False] * 4]
    assert scored.profile.tolist() == ["1???", ""]
    assert scored.probability[0] == pytest.approx(scored.Simplify[0])


def test_scoring_the_fitted_students_again_changes_nothing(class_results):
    answers = pd.read_csv(SAMPLES / "class28" / "responses.csv", dtype={"id": str})
    scored = class_results.score(answers[["student", "id", *answers.columns[:1:-1]]])
    pd.testing.assert_frame_equal(scored.iloc[:, :6], class_results.students, atol=1e-6)


def test_scoring_refuses_an_unknown_question(class_results):
    with pytest.raises(InputError, match="“Q99” was not in the fit"):
        class_results.score(pd.DataFrame({"Q1": [1], "Q99": [0]}))


def test_class_probabilities_follow_the_population_and_membership_shares_do_not():
    results = fit(load_sample("three_groups"), model="mixed-membership")
    pattern = pd.DataFrame([[1, 1, 0, 0, 0, 1, 1] + [0] * 8], columns=results.fit.responses.items)
    even, skewed = (results.score(pattern, population) for population in ([1, 1, 1], [8, 1, 1]))
    pd.testing.assert_frame_equal(even.filter(like="share in"), skewed.filter(like="share in"))
    few = few_draws(results)
    _, by_class = loop_over_draws(few.fit, pattern.to_numpy(), shares=[0.8, 0.1, 0.1])
    np.testing.assert_allclose(few.score(pattern, [8, 1, 1]).filter(like="P("), by_class.mean(axis=1), atol=1e-5)
    again = results.score(results.fit.responses).filter(like="share in")
    np.testing.assert_allclose(again, results.students.iloc[:, 2:], atol=0.015)


def test_text_answers_give_what_their_codes_give():
    codes = pd.read_csv(SAMPLES / "gss82" / "responses.csv", index_col=0)
    words = codes.map({1: "good", 2: "Mixed", 3: "poor"}.get)
    by_code, by_word = (fit(table, classes=2, method="ml") for table in (codes, words))
    np.testing.assert_allclose(by_word.students.iloc[:, 2:], by_code.students.iloc[:, 2:], atol=1e-6)
    assert by_word.items.parameter[:3].tolist() == ["Class 1: good", "Class 1: mixed", "Class 1: poor"]
    late = by_word.score(pd.DataFrame([["POOR", "Good", "good", "mixed"]], columns=codes.columns))
    np.testing.assert_allclose(
        late.iloc[:, 2:4], by_code.score(pd.DataFrame([[3, 1, 1, 2]], columns=codes.columns)).iloc[:, 2:4]
    )
    with pytest.raises(InputError, match="“awful” is not an answer to “PURPOSE”"):
        by_word.score(pd.DataFrame({"PURPOSE": ["awful"]}))


def test_named_classes_keep_their_numbers():
    results = fit(load_sample("carcinoma"), classes=2)
    named = results.with_class_names(["Benign", "Malignant"])
    np.testing.assert_array_equal(named.students.Malignant, results.students["Class 2"])
    assert set(named.profiles.profile) == set(named.items.parameter) == {"Benign", "Malignant"}
    assert named.diagnostics.parameter[1] == "A: Malignant"


def test_three_classes_are_recommended_for_carcinoma():
    counts = compare_class_counts(load_sample("carcinoma"), most=4)
    assert counts.recommended == 3
    assert counts.table.elpd_loo[0] < counts.table.elpd_loo[1] - 100
    assert counts.table.entropy[1:].between(0.8, 1).all()


@settings(derandomize=True, max_examples=10, deadline=None, database=None)
@given(st.randoms(use_true_random=False), st.sampled_from(["dina", "additive"]))
def test_reordering_students_items_or_skills_only_reorders_the_results(random, model):
    answers, quiz = (pd.read_csv(SAMPLES / "ecpe" / name, index_col=0) for name in ("responses.csv", "qmatrix.csv"))
    answers = answers[:600]

    def shuffled(table):
        seeds = [random.randrange(1000) for _ in range(2)]
        return table.sample(frac=1, random_state=seeds[0]).sample(frac=1, axis=1, random_state=seeds[1])

    before, after = (
        fit(*tables, model=model, method="ml").students.drop(columns="id").set_index("student")
        for tables in ((answers, quiz), (shuffled(answers), shuffled(quiz)))
    )
    pd.testing.assert_frame_equal(after.loc[before.index, before.columns], before, atol=0.005)


def test_reordering_changes_a_bayesian_fit_only_by_monte_carlo_error(class_results):
    answers = pd.read_csv(SAMPLES / "class28" / "responses.csv", index_col=[0, 1])
    quiz = pd.read_csv(SAMPLES / "class28" / "qmatrix.csv", index_col=0)
    backwards = fit(answers.droplevel(1).iloc[::-1, ::-1], quiz.iloc[:, ::-1]).students
    np.testing.assert_allclose(backwards.iloc[::-1, :1:-1], class_results.students.iloc[:, 2:], atol=0.025)
