import json

import numpy as np
import pytest

from cdm_core import PRESETS, Beta, Design, EffectPriors, InputError, ItemPrior, ModelSpec, Prior, simulate
from cdm_core.data import QMatrix
from cdm_core.engine import build
from cdm_core.engine.chains import Chains
from cdm_core.models.guess_slip import GuessSlipPrior
from cdm_core.models.mixture import Patterns
from cdm_core.models.model import Estimate
from cdm_core.models.priors import PooledBeta, find_prior, parse_prior

QUIZ = QMatrix(tuple("abcd"), tuple("xyz"), [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]])
CLASHING = Prior(guess=PooledBeta(mode=0.5), slip=Beta(a=2, b=3), items=(ItemPrior(item="b", guess=Beta(a=8, b=2)),))
ON_EFFECTS = PRESETS["flat"].changed(effects=EffectPriors())
GROUPS = (("a", "1"), ("b", "2"), ("c", "2"))
SPECS = {
    "pooled": ModelSpec(),
    "clashing": ModelSpec(prior=CLASHING),
    "small concentration": ModelSpec(prior=PRESETS["case-study"].changed(concentration=0.3)),
    "additive": ModelSpec(model="additive", structure="higher-order"),
    "lcdm": ModelSpec(model="lcdm", structure="independent", prior=Prior(skill_rate=Beta(a=2, b=5))),
    "additive effects": ModelSpec(model="additive", prior=ON_EFFECTS),
    "lcdm effects": ModelSpec(model="lcdm", prior=ON_EFFECTS, structure="hierarchy", hierarchy=(("x", "y"),)),
    "anchored": ModelSpec(model="lca", groups=GROUPS, prior=Prior(own_class=Beta(a=4), concentration=(1, 3))),
    "stages": ModelSpec(model="ordered-lca", classes=4),
}


@pytest.mark.parametrize("name", SPECS)
def test_the_simulator_draws_from_the_prior_that_stan_uses(name, tmp_path):
    spec, rng = SPECS[name], np.random.default_rng(0)
    truth = simulate(Design(spec, 3, QUIZ if spec.is_diagnostic else None, items=3))
    model = truth.model
    mixture = model.mixture(Patterns.of(truth.responses.answers))
    point = Estimate(truth.parameters.probabilities[0], model.structure.random_state(rng))
    data = model.stan_data(mixture, model.expected(mixture, point))
    data["count"] = 0 * data["count"]
    starts = [model.stan_start(mixture, point, rng) for _ in range(4)]
    chains = Chains(build.executable(model.stan_program), data, starts, 1, tmp_path)
    chains.tune(200, 7, 0.8, lambda done: None)
    variables = chains.sample(1500, 0.9, lambda done: None).variables
    stan = model.from_stan({key: np.concatenate(values) for key, values in variables.items()}, 4, point, rng)

    simulated = [np.r_[model.items.draw(rng)[:, 1], model.structure.draw(rng)] for _ in range(2000)]
    sampled = np.column_stack([stan.probabilities[..., 1], stan.shares])
    for quantile in (0.25, 0.5, 0.75):
        share_below = (sampled < np.quantile(simulated, quantile, axis=0)).mean(axis=0)
        np.testing.assert_allclose(share_below, quantile, atol=0.06)


def test_flat_priors_become_triangular_under_the_restriction():
    densities = GuessSlipPrior(PRESETS["flat"], ["a", "b"]).densities()
    np.testing.assert_allclose(densities.guess, 2 * (1 - densities.value), atol=1e-9)


@pytest.mark.parametrize("item", [None, "b"])
def test_plotted_densities_are_those_of_the_draws(item):
    prior = GuessSlipPrior(CLASHING, QUIZ.items)
    guess, slip = prior.draw(20_000, np.random.default_rng(0))
    densities, column = prior.densities(item), 1 if item else 0
    assert (guess + slip < 1).all()
    assert np.average(densities.value, weights=densities.guess) == pytest.approx(guess[:, column].mean(), abs=0.005)
    assert np.average(densities.value, weights=densities.slip) == pytest.approx(slip[:, column].mean(), abs=0.005)


def test_a_saved_prior_reads_back(tmp_path):
    (tmp_path / "prior.json").write_text(json.dumps(CLASHING.model_dump(mode="json")), "utf-16")
    assert find_prior(tmp_path / "prior.json") == CLASHING


def test_a_file_changes_a_preset():
    prior = parse_prior(b'{"preset": "flat", "slip": {"a": 2, "b": 9}}', "p.json")
    assert (prior.guess, prior.slip, prior.learn_level) == (Beta(), Beta(a=2, b=9), False)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b'{"gues": {"a": 1}}', "gues"),
        (b'{"guess": {"a": -1, "b": 2}}', "guess: a"),
        (b'{"guess": {"mode": 2}}', "guess: mode"),
        (b'{"concentration": 0}', "concentration"),
        (b'{"concentration": NaN}', "concentration"),
        (b'{"preset": "mild"}', "preset"),
        (b"[1]", "one JSON object"),
        (b"guess = 1", "line 1"),
        pytest.param(b"[" * 100_000, "not a usable", id="deep"),
        pytest.param(b" " * 2**21, "1 MB", id="large"),
    ],
)
def test_a_bad_prior_file_is_refused_with_the_cause(content, named):
    with pytest.raises(InputError, match=f"p.json.*{named}"):
        parse_prior(content, "p.json")
