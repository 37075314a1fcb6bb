"""The Stan and NumPy likelihoods both equal a plain loop over students, profiles and items."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest
from cmdstanpy import CmdStanModel

from cdm_core import Design, ModelSpec, balanced_qmatrix, simulate
from cdm_core.analysis.estimates import item_table
from cdm_core.data import MISSING, QMatrix
from cdm_core.engine import build, toolchain
from cdm_core.models.designs import class_design
from cdm_core.models.mixture import Patterns
from cdm_core.models.model import Estimate, Model
from cdm_core.progress import silent
from tests.support import answer_probabilities, loop_posterior

CHAIN = (("Skill 1", "Skill 2"),)
GROUPS = tuple((f"Item {n + 1}", "BAC"[n % 3]) for n in range(7))


def diagnostic(model, structure="free", items=9, seed=0):
    quiz = balanced_qmatrix(4, items)
    needs = np.random.default_rng(seed).random(quiz.needs.shape) < 0.5
    needs[:, 3] = needs[:, 2]  # so that some profiles merge
    needs[:, :2] |= ~needs.any(axis=1, keepdims=True)
    needs[0] = True
    spec = ModelSpec(model=model, structure=structure, hierarchy=CHAIN if structure == "hierarchy" else ())
    return Design(spec, 12, QMatrix(quiz.items, quiz.skills, needs))


def many_skills(model, structure, seed):
    rng, quiz = np.random.default_rng(seed), balanced_qmatrix(10, 16)
    needs = quiz.needs | (rng.random(quiz.needs.shape) < 0.12) * (np.arange(16)[:, None] >= 9)
    return Design(ModelSpec(model=model, structure=structure), 5, replace(quiz, needs=rng.permutation(needs, axis=1)))


MANY_SKILLS = {
    f"{model} with ten {structure} skills": many_skills(model, structure, seed)
    for seed, model in enumerate(("dina", "dino", "additive", "lcdm"))
    for structure in ("independent", "higher-order")
}
DESIGNS = {
    **MANY_SKILLS,
    **{
        f"{model} {structure}": diagnostic(model, structure, seed=seed)
        for model in ("dina", "dino", "additive", "lcdm")
        for seed, structure in enumerate(("free", "independent", "higher-order", "hierarchy"))
    },
    "dina with 1,000 items": diagnostic("dina", items=1000),
    "lca": replace(class_design("lca", 3, 6), students=12),
    "categorical lca": replace(class_design("lca", 3, 6, categories=4), students=12),
    "anchored lca": Design(ModelSpec(model="lca", groups=GROUPS), 12),
    "ordered lca": replace(class_design("ordered-lca", 4, 6), students=12),
}


def three_likelihoods(design, missing, extreme=False):
    """At a random point, for answers that have nothing to do with that point."""
    rng = np.random.default_rng(1)
    truth = simulate(replace(design, missing=missing, guess=0.45, slip=0.45), seed=2)
    model, answers = truth.model, np.vstack([truth.responses.answers, truth.responses.answers[:3]])
    mixture = model.mixture(Patterns.of(answers))
    point = Estimate(model.items.draw(rng), model.structure.random_state(rng))
    data = model.stan_data(mixture, model.expected(mixture, point))
    start = model.stan_start(mixture, point, rng)
    if extreme:
        start |= {name: np.full(len(model.item_names), -16.0) for name in ("guess_logit", "slip_logit")}

    program = CmdStanModel(exe_file=build.executable(model.stan_program))
    with_data, without = (
        program.log_prob(start, data | {"count": data["count"] * times}, sig_figs=17).iloc[0] for times in (1, 0)
    )
    assert np.isfinite(with_data).all()
    unmoved = program.sample(
        data, inits=start, chains=1, iter_sampling=1, fixed_param=True, sig_figs=17, show_progress=False
    )
    draws = model.from_stan(unmoved.stan_variables(), 1, point, rng)

    table = answer_probabilities(model, design.qmatrix, item_table(model, draws))
    loop = sum(loop_posterior(row, table, draws.shares[0])[0] for row in answers)
    numpy = mixture.expected(draws.probabilities[0], model.space.by_class(draws.shares[0])).log_likelihood
    return with_data["lp__"] - without["lp__"], numpy, loop


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("name", DESIGNS)
def test_stan_and_numpy_equal_the_loop(name, missing):
    stan, numpy, loop = three_likelihoods(DESIGNS[name], missing)
    assert stan == pytest.approx(loop, rel=1e-9)
    assert numpy == pytest.approx(loop, rel=1e-9)


@pytest.mark.parametrize("items", [9, 1000])
def test_probabilities_next_to_zero_and_one(items):
    stan, numpy, loop = three_likelihoods(diagnostic("dina", items=items), 0.1, extreme=True)
    assert loop < -2 * items * 15
    assert stan == pytest.approx(loop, rel=1e-9)
    assert numpy == pytest.approx(loop, rel=1e-9)


@pytest.mark.parametrize("name", MANY_SKILLS)
def test_the_trellis_gives_the_density_and_gradient_of_the_sum_over_profiles(name):
    truth, rng = simulate(replace(MANY_SKILLS[name], missing=0.1), from_prior=True), np.random.default_rng(1)
    model = truth.model
    listed = Model(model.spec, model.items, model.structure, model.item_names, model.trait_names)
    assert (model.stan_program, listed.stan_program) == ("many_skills", "monotone")
    mixture = model.mixture(Patterns.of(truth.responses.answers))
    point = Estimate(model.items.draw(rng), model.structure.random_state(rng))
    start, expected = model.stan_start(mixture, point, rng), model.expected(mixture, point)
    by_trellis, by_list = (
        CmdStanModel(exe_file=build.executable(one.stan_program)).log_prob(
            start, one.stan_data(mixture, expected), sig_figs=17
        )
        for one in (model, listed)
    )
    np.testing.assert_allclose(by_trellis, by_list, rtol=1e-9, atol=1e-10)


def test_expected_counts_equal_the_loop():
    truth = simulate(replace(DESIGNS["categorical lca"], missing=0.2), seed=3, from_prior=True)
    model, answers, shares = truth.model, truth.responses.answers, truth.parameters.shares[0]
    table = answer_probabilities(model, None, item_table(model, truth.parameters))
    counts = np.zeros(model.items.possible.shape)
    for row in answers:
        for latent_class, weight in enumerate(loop_posterior(row, table, shares)[1]):
            for item in np.flatnonzero(row != MISSING):
                counts[model.items.level[latent_class, item], row[item]] += weight
    expected = model.mixture(Patterns.of(answers)).expected(truth.parameters.probabilities[0], shares)
    np.testing.assert_allclose(expected.answers, counts, atol=1e-10)


@pytest.mark.parametrize(
    ("program", "matrix"),
    [("monotone", "likelihood_joint_sym"), ("latent_class", "likelihood_joint_sym"), ("many_skills", " onward:")],
)
def test_stanc_keeps_the_large_matrices_vectorised(program, matrix, tmp_path):
    """A small edit to the likelihood can lose this silently, and with it half the speed."""
    source = tmp_path / "program.stan"
    source.write_text(build.program_text(program))
    stanc = toolchain.ensure(silent).cmdstan / "bin" / "stanc"
    report = subprocess.run([stanc, "--O1", "--debug-mem-patterns", source], capture_output=True, text=True).stdout
    [layout] = [line for line in report.splitlines() if matrix in line]
    assert layout.endswith("SoA")
