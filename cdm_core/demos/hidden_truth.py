"""A simulated class, a fit that sees only its answers, and the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdm_core.arrays import Floats
from cdm_core.engine.em import Em
from cdm_core.models.designs import balanced_qmatrix
from cdm_core.models.mixture import Patterns
from cdm_core.models.simulate import Design, Simulation, simulate
from cdm_core.models.spec import ModelSpec

_SKILLS = 3


@dataclass(frozen=True, eq=False)
class HiddenTruth:
    simulation: Simulation
    mastery: Floats  # students by skills

    @property
    def wrong(self) -> np.ndarray:
        return (self.mastery > 0.5) != (self.simulation.traits == 1)

    @property
    def expected_wrong(self) -> float:
        """How many wrong verdicts the fit itself expects."""
        return float(np.minimum(self.mastery, 1 - self.mastery).sum())

    def table(self) -> pd.DataFrame:
        students, skills = self.simulation.responses.students, self.simulation.model.trait_names
        cells = pd.MultiIndex.from_product([students, skills], names=["student", "skill"]).to_frame(index=False)
        return cells.assign(
            probability=self.mastery.ravel(), has_it=self.simulation.traits.ravel() == 1, wrong=self.wrong.ravel()
        )


def simulate_and_fit(students: int, questions: int, noise: float, seed: int) -> HiddenTruth:
    """Every slip and guess is `noise`. The fit is one point: EM, with imaginary answers in place of a prior."""
    design = Design(ModelSpec(), students, balanced_qmatrix(_SKILLS, questions), guess=noise, slip=noise)
    simulation = simulate(design, seed)
    model, patterns = simulation.model, Patterns.of(simulation.responses.answers)
    mixture, space = model.mixture(patterns), model.space
    point = model.as_draws(Em(model, mixture, regularised=True).optima(starts=2)[0].estimate)
    by_class, _ = mixture.posterior(point.probabilities, space.by_class(point.shares))
    by_profile = by_class[space.class_of, 0].T * space.within_class(point.shares)
    return HiddenTruth(simulation, (by_profile @ space.traits)[patterns.of_student])
