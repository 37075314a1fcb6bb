"""EM steps for many starts side by side, because on small data NumPy's calls cost more than its arithmetic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cdm_core.arrays import Bools, Floats, Ints, normalised
from cdm_core.models.mixture import Expected, Mixture
from cdm_core.models.model import Estimate, Model

NEXT_TO_NOTHING = 1e-9
_SCOUTING_CYCLES = 8
_MOST_CYCLES = 5000
_SAME_PATH = 0.01  # the largest difference in any answer probability


class Points(NamedTuple):
    """Estimates with their E steps. Every field has a row for each start."""

    probabilities: Floats
    state: Floats
    answers: Floats
    classes: Floats
    log_likelihood: Floats
    objective: Floats

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.probabilities, self.state)

    @property
    def expected(self) -> Expected:
        return Expected(self.answers, self.classes, self.log_likelihood)

    def take(self, rows: Ints | Bools | int) -> "Points":
        return Points(*(field[rows] for field in self))

    def put(self, rows: Ints | Bools, points: "Points") -> None:
        for field, values in zip(self, points, strict=True):
            field[rows] = values


class Climber:
    """With `regularised`, imaginary counts stand in for the prior and keep estimates off the boundary."""

    def __init__(self, model: Model, mixture: Mixture, regularised: bool) -> None:
        self._model, self._mixture = model, mixture
        self._tolerance = 1e-3 if regularised else 1e-7
        sizes = model.space.class_sizes
        self.answer_counts = (model.items.prior_counts() if regularised else 0) + NEXT_TO_NOTHING * model.items.possible
        self.class_counts = sizes * min(0.5, 4 / sizes.sum()) * regularised + NEXT_TO_NOTHING

    def evaluate(self, estimates: Estimate) -> Points:
        expected = self._model.expected(self._mixture, estimates)
        log_prior = (np.log(estimates.probabilities + 1e-300) * self.answer_counts).sum(axis=(1, 2))
        log_prior += np.log(self._model.structure.class_shares(estimates.state) + 1e-300) @ self.class_counts
        values = expected.answers, expected.classes, expected.log_likelihood, expected.log_likelihood + log_prior
        return Points(estimates.probabilities, estimates.state, *values)

    def climb(self, starts: Estimate, scouting: bool, report: Callable[[float], None]) -> tuple[Points, Bools]:
        """Where each start ends, and whether it converged. A scout stops soon, and at once if it follows the leader."""
        cycles = _SCOUTING_CYCLES if scouting else _MOST_CYCLES
        points = self.evaluate(starts)
        climbing = np.arange(len(points.objective))
        converged, longest_leap = np.zeros(len(climbing), dtype=bool), np.full(len(climbing), 4.0)
        for cycle in range(cycles):
            report(cycle / cycles)
            landed, longest_leap[climbing] = self._cycle(points.take(climbing), longest_leap[climbing])
            converged[climbing] = np.abs(landed.objective - points.objective[climbing]) < self._tolerance
            points.put(climbing, landed)
            climbing = climbing[~converged[climbing]]
            if scouting:
                leader = points.objective.argmax()
                is_apart = distance(points.probabilities[climbing], points.probabilities[leader]) >= _SAME_PATH
                climbing = climbing[is_apart | (climbing == leader)]
            if not len(climbing):
                break
        return points, converged

    def _cycle(self, current: Points, longest_leap: Floats) -> tuple[Points, Floats]:
        """SQUAREM (Varadhan and Roland, 2008): two steps, a leap along them, and another step."""
        first = self.evaluate(self._step(current.expected, current.estimate))
        second = self._step(first.expected, first.estimate)
        leap = _leap(current.estimate, first.estimate, second, longest_leap)
        landed = self.evaluate(self._step(self._model.expected(self._mixture, leap), second))
        fell = ~(landed.objective >= first.objective)
        if fell.any():
            landed.put(fell, self.evaluate(Estimate(second.probabilities[fell], second.state[fell])))
        return landed, np.where(fell, np.maximum(longest_leap / 4, 2), np.minimum(2 * longest_leap, 1e4))

    def _step(self, expected: Expected, previous: Estimate) -> Estimate:
        answers, classes = expected.answers + self.answer_counts, expected.classes + self.class_counts
        return self._model.maximise(answers, classes, previous)


def distance(probabilities: Floats, others: Floats) -> Floats:
    return np.abs(probabilities - others).max(axis=(-2, -1))


def _leap(start: Estimate, first: Estimate, second: Estimate, longest: Floats) -> Estimate:
    x0, x1, x2 = (np.hstack([at.probabilities.reshape(len(longest), -1), at.state]) for at in (start, first, second))
    velocity, bend = x1 - x0, x2 - 2 * x1 + x0
    length = np.sqrt(np.vecdot(velocity, velocity) / (np.vecdot(bend, bend) + 1e-300)).clip(1, longest)[:, None]
    # Going only part of the way to 0 or 1 lets a value come back if the leap was wrong about it.
    leapt = (x0 + 2 * length * velocity + length**2 * bend).clip(0.1 * x2, 0.9 + 0.1 * x2)
    size = start.probabilities[0].size
    return Estimate(normalised(leapt[:, :size].reshape(start.probabilities.shape)), leapt[:, size:])
