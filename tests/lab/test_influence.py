from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logit, softmax

from cdm_core import fit, load_sample
from cdm_core.errors import InputError
from cdm_core.lab.influence import prior_influence
from cdm_core.lab.log_prior import log_prior
from cdm_core.lab.overlay import prior_and_posterior
from cdm_core.lab.predictive import model_of
from cdm_core.lab.sensitivity import log_likelihood, power_scaling
from cdm_core.models.priors import PRESETS, Beta, EffectPriors, Prior
from cdm_core.reports.saved import save


@pytest.fixture(scope="module")
def case_study():
    return fit(load_sample("class28"), prior="case-study")


def under(results, prior):
    """The same draws, read under another prior."""
    model = model_of(results.dataset, results.fit.spec.changed(prior=prior))
    return replace(results, fit=replace(results.fit, model=model))


def assert_equal_but_for_a_constant(first, second):
    np.testing.assert_allclose(first - first.mean(), second - second.mean(), atol=1e-6)


def test_the_overlay_shows_the_prior_and_the_posterior(case_study):
    found = prior_and_posterior(case_study)
    guesses = found.summary[found.summary.kind == "guess"]
    np.testing.assert_allclose(guesses.estimate, case_study.items.query("parameter == 'guess'").estimate)
    np.testing.assert_allclose(
        guesses[["prior_estimate", "prior_sd"]].mean(), [1 / 6, stats.beta.std(5, 25)], atol=0.002
    )
    curve = found.densities.query("kind == 'slip'").groupby("value")[["prior", "posterior"]].mean()
    np.testing.assert_allclose(curve.prior, stats.beta.pdf(curve.index, 5, 25), atol=0.35)
    assert curve.posterior.mean() == pytest.approx(1)


def test_only_the_hyperpriors_of_a_pooled_prior_are_scaled(class_results):
    learned, prior = class_results.fit.draws.hyperparameters, Prior()
    easiness = np.column_stack([learned[f"easiness of skill {k}"] for k in (1, 2, 3, 4)])
    covariance = np.full((4, 4), prior.ability.level_sd**2) + np.diag([prior.ability.skill_sd**2] * 4)
    expected = stats.multivariate_normal.logpdf(easiness, np.zeros(4), covariance)
    expected += stats.norm.logpdf(np.log(learned["ability slope"]), *dict(prior.ability.log_slope).values())
    for name, pooled in (("guess", prior.guess), ("slip", prior.slip)):
        expected += stats.norm.logpdf(logit(learned[f"typical {name}"]), logit(pooled.mode), pooled.mode_sd)
        expected += stats.norm.logpdf(
            np.log(learned[f"{name} pooling weight"]), np.log(pooled.weight), pooled.weight_sd
        )
    assert_equal_but_for_a_constant(log_prior(class_results.fit), expected)


def test_scaling_the_prior_agrees_with_a_real_refit(case_study):
    weaker = Beta(a=1 + 4 * 0.8, b=1 + 24 * 0.8)
    refit = fit(load_sample("class28"), prior=PRESETS["case-study"].changed(guess=weaker, slip=weaker))
    values = case_study.fit.model.items.values(case_study.fit.draws.probabilities)
    predicted = softmax((0.8 - 1) * log_prior(case_study.fit)) @ values
    moved, missed = (np.abs(refit.items.estimate - other).mean() for other in (case_study.items.estimate, predicted))
    assert missed < moved / 2


def test_the_log_likelihood_is_that_of_the_fit():
    ml = fit(load_sample("timss07"), method="ml", structure="independent").fit
    assert log_likelihood(ml) == pytest.approx([ml.log_likelihood])


def test_sensitivity_follows_the_strength_of_the_prior(case_study):
    strong, flat = power_scaling(case_study), power_scaling(under(case_study, PRESETS["flat"]))
    assert (strong.query("kind == 'guess'").reading != "steady").mean() > 0.5
    assert (flat.prior == 0).all() and (flat.reading == "steady").all() and flat.likelihood.max() > 0.05


@pytest.mark.parametrize(
    ("sample", "settings", "kinds"),
    [
        (
            "class28",
            {"model": "additive", "structure": "independent", "prior": Prior(effects=EffectPriors())},
            {"guess", "slip", "effect", "skill rate", "profile share"},
        ),
        ("carcinoma", {"classes": 2, "prior": Prior(answer_concentration=2)}, {"answer probability", "class share"}),
        ("three_groups", {"model": "mixed-membership", "prior": Prior(own_class=Beta(a=3))}, {"answer probability"}),
    ],
)
def test_other_models_are_examined(sample, settings, kinds):
    found = prior_influence(fit(load_sample(sample), **settings))
    assert set(found.power_scaling.kind) == set(found.overlay.densities.kind) == kinds
    assert found.power_scaling.prior.max() > 0.02
    assert all(table.notna().all(axis=None) for table in found.tables().values())


def test_maximum_likelihood_has_no_prior_to_examine():
    with pytest.raises(InputError, match="has no prior"):
        prior_influence(fit(load_sample("class28"), method="ml"))


def test_the_command_writes_the_tables(cdm, case_study, tmp_path):
    save(case_study, tmp_path / "fit.cdm")
    assert cdm("priors", "influence", tmp_path / "fit.cdm", "--out", tmp_path / "out")[0] == 0
    written = pd.read_csv(tmp_path / "out" / "power_scaling.csv")
    np.testing.assert_allclose(written.prior, power_scaling(case_study).prior, atol=1e-6)
