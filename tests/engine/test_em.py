import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks.calibration import DESIGNS
from cdm_core.engine.climbing import Climber
from cdm_core.engine.fit import prepare
from cdm_core.models.model import Estimate
from cdm_core.models.simulate import simulate


def prepared(design):
    simulation = simulate(design, seed=1, from_prior=True)
    model, patterns = prepare(simulation.responses, simulation.qmatrix, design.spec)
    return model, model.mixture(patterns)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_starts_side_by_side_step_as_they_would_alone(design):
    (model, mixture), rng = prepared(design), np.random.default_rng(0)
    qualities = rng.uniform(0.05, 0.45, (3, 2, len(model.item_names)))
    starts = [Estimate(model.items.with_quality(*q, rng), model.structure.random_state(rng)) for q in qualities]
    together = Estimate(np.array([s.probabilities for s in starts]), np.array([s.state for s in starts]))
    points = Climber(model, mixture, regularised=False).evaluate(together)
    stepped = model.maximise(points.answers + 0.1, points.classes + 0.1, together)
    for row, start in enumerate(starts):
        expected = model.expected(mixture, start)
        alone = model.maximise(expected.answers + 0.1, expected.classes + 0.1, start)
        np.testing.assert_allclose(points.log_likelihood[row], expected.log_likelihood, rtol=1e-12)
        np.testing.assert_allclose(stepped.probabilities[row], alone.probabilities, atol=1e-9)
        np.testing.assert_allclose(stepped.state[row], alone.state, atol=1e-9)


@pytest.mark.parametrize(
    "counts",
    [[30, 9, 5, 12, 4, 10, 8, 40], [80, 0, 0, 0, 0, 0, 0, 20], [1, 30, 30, 1, 30, 1, 1, 1]],
    ids=["inside", "steepest slope", "flattest slope"],
)
def test_the_higher_order_m_step_ends_where_a_general_optimiser_cannot_improve(counts):
    structure = prepared(DESIGNS["additive, higher-order"])[0].structure
    by_class = structure.space.by_class(np.array(counts, dtype=float))

    def loss(state):
        return -by_class @ np.log(structure.class_shares(state))

    state = np.full(4, 0.5)
    for _ in range(3000):
        state = structure.maximise(by_class, state)
    best = minimize(loss, state, bounds=[(1e-6, 1 - 1e-6)] * 3 + [(1e-4, 1)], method="L-BFGS-B", tol=1e-14)
    assert loss(state) < best.fun + 1e-3
