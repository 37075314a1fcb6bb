from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from cdm_core import NotConvergedError, Results, fit, load_sample, simulate
from cdm_core.engine import chains, nuts
from cdm_core.engine.convergence import diagnose
from cdm_core.engine.metric import inverse_metric
from cdm_core.models import relabel
from cdm_core.models.designs import class_design

NOISE = np.random.default_rng(0).normal(size=(4000, 2))


@pytest.mark.parametrize(
    ("values", "divergences", "converged"),
    [
        (NOISE, 0, True),
        (NOISE, 4, True),
        (NOISE, 5, False),
        (NOISE + (np.arange(4000) < 1000)[:, None] * [0, 0.5], 0, False),
        (NOISE[::20].repeat(20, axis=0), 0, False),
        (NOISE * [1, 0], 0, False),
    ],
    ids=["clean", "0.1% diverge", "more diverge", "one chain apart", "sticky", "frozen"],
)
def test_what_counts_as_converged(values, divergences, converged):
    assert diagnose(["a", "b"], values, 4, divergences).converged is converged


@pytest.mark.parametrize("length", [50, 333, 1000])
def test_rhat_and_ess_are_those_of_arviz(length):
    rng = np.random.default_rng(length)
    memory = np.linspace(-0.9, 0.95, 40)
    draws = np.array([lfilter([1], [1, -kept], rng.standard_t(3, (4, length))) for kept in memory])
    draws[::3] = draws[::3].round()  # ties, as rejected proposals make
    draws[::4, 0] *= 2
    draws[1::5, 1] += 1
    table = diagnose(list(memory), draws.reshape(40, -1).T, 4, 0).table
    np.testing.assert_allclose(table.rhat, array_stats.rhat(draws), rtol=1e-10)
    np.testing.assert_allclose(table.ess_bulk, array_stats.ess(draws, method="bulk"), rtol=1e-10)


def test_the_metric_is_the_covariance_of_a_normal_posterior_even_before_the_chains_mix():
    covariance = np.array([[4.0, 0.018], [0.018, 1e-4]])
    positions = np.random.default_rng(0).normal(size=(4, 500, 2)) * [0.2, 0.001] + 5
    np.testing.assert_allclose(inverse_metric(positions, -positions @ np.linalg.inv(covariance)), covariance, rtol=0.05)


def test_the_same_seed_gives_the_same_result(class_results):
    pd.testing.assert_frame_equal(fit(load_sample("class28")).students, class_results.students, check_exact=True)
    assert not fit(load_sample("class28"), seed=2).students.equals(class_results.students)


def test_a_short_run_is_lengthened_until_it_converges(monkeypatch):
    monkeypatch.setattr(nuts, "DRAWS", 50)
    summary = fit(load_sample("class28")).summary
    assert summary["converged"]
    assert summary["draws"] >= 800


def test_divergences_lead_to_smaller_steps(monkeypatch):
    targets, sample = [], chains.Chains.sample

    def diverging_at_first(self, draws, acceptance, report):
        targets.append(acceptance)
        return replace(sample(self, draws, acceptance, report), divergences=int(len(targets) == 1))

    monkeypatch.setattr(chains.Chains, "sample", diverging_at_first)
    assert fit(load_sample("class28")).summary["divergences"] == 0
    assert targets[1] > targets[0]


@pytest.fixture(scope="module")
def two_rival_solutions():
    """Two unrelated splits of the people, and only two classes to describe them with."""
    split = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).repeat(25, axis=0)
    return fit(pd.DataFrame(split.repeat(5, axis=1), columns=list("abcdefghij")), classes=2)


def test_true_multimodality_is_named_and_gives_no_verdicts(two_rival_solutions):
    assert not two_rival_solutions.converged
    assert "true multimodality" in " ".join(two_rival_solutions.report)
    assert list(two_rival_solutions.tables()) == ["diagnostics"]
    for table in ("students", "profiles", "skills", "items", "classes"):
        with pytest.raises(NotConvergedError, match="fewer classes"):
            getattr(two_rival_solutions, table)


def test_a_spare_class_is_called_empty_and_label_switching_harmless():
    truth = simulate(replace(class_design("lca", 2, 20), students=200, guess=0.1), seed=1)
    results = fit(truth, classes=4)
    report = " ".join(results.report)
    assert results.converged
    assert report.count("may be empty") == 2
    assert "swapped labels" in report
    assert "multimodality" not in report


def test_duplicate_classes_are_named():
    results = fit(load_sample("carcinoma"), classes=3)
    assert len(results.report) == 1
    probabilities = results.fit.draws.probabilities.copy()
    probabilities[:, 1::3] = probabilities[::-1, 0::3]
    twins = Results(
        results.dataset, replace(results.fit, draws=replace(results.fit.draws, probabilities=probabilities))
    )
    assert twins.report[1].startswith("“Class 1” and “Class 2” may be duplicates")


def test_relabelling_undoes_any_permutation():
    draws = fit(load_sample("carcinoma"), classes=3).fit.draws
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(3), (len(draws), 1)), axis=1)
    switched = relabel.reordered(draws.probabilities, draws.shares, orders)
    order = relabel.consistent_order(*switched, draws.probabilities[0], draws.shares[0])
    np.testing.assert_array_equal(relabel.reordered(*switched, order)[1], draws.shares)
