"""EM: for maximum likelihood, and to find where the sampler's chains should start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cdm_core.arrays import Floats, normalised
from cdm_core.models import relabel
from cdm_core.models.mixture import Expected, Mixture
from cdm_core.models.model import Estimate, Model
from cdm_core.progress import Progress, silent

_SCOUTING_CYCLES = 8
_MOST_CYCLES = 5000
_FINALISTS = 6
_WORK_FOR_STARTS = 6e6  # in cells of the likelihood's matrix product
_NEXT_TO_NOTHING = 1e-9
_SAME_PATH, _SAME_OPTIMUM = 0.01, 0.1  # the largest difference in any answer probability
_RIVAL_MARGIN = 5  # in log density


@dataclass(frozen=True, eq=False)
class Optimum:
    estimate: Estimate
    expected: Expected  # at the estimate
    objective: float
    converged: bool = False


class Em:
    """With `regularised`, imaginary counts stand in for the prior and keep estimates off the boundary."""

    def __init__(self, model: Model, mixture: Mixture, regularised: bool) -> None:
        self._model, self._mixture = model, mixture
        self._tolerance = 1e-3 if regularised else 1e-7
        sizes = model.space.class_sizes
        self._answer_counts = model.items.prior_counts * regularised + _NEXT_TO_NOTHING * model.items.possible
        self._class_counts = sizes * min(0.5, 4 / sizes.sum()) * regularised + _NEXT_TO_NOTHING

    def optima(self, progress: Progress = silent, starts: int | None = None) -> list[Optimum]:
        """The distinct optima that many starts reach, best first. Every call gives the same ones."""
        rng = np.random.default_rng(0)
        starts = starts or self._affordable_starts()
        scouted: list[Optimum] = []
        for number in range(starts):
            progress("Searching for the best fit", 0.7 * number / starts)
            scouted.append(self._climb(self._evaluate(self._random_estimate(rng)), _SCOUTING_CYCLES, scouted))
        finalists = self._distinct(scouted)[:_FINALISTS]
        finished = []
        for number, finalist in enumerate(finalists):
            progress("Searching for the best fit", 0.7 + 0.3 * number / len(finalists))
            finished.append(self._climb(finalist, _MOST_CYCLES))
        return self._distinct(finished)

    def scattered(self, optimum: Optimum, rng: np.random.Generator) -> Estimate:
        """A random estimate about twice as far from the optimum as a posterior draw would be."""
        answers = rng.gamma((optimum.expected.answers / 4 + self._answer_counts + 0.5) * self._model.items.possible)
        classes = rng.gamma(optimum.expected.classes / 4 + self._class_counts) + _NEXT_TO_NOTHING
        return self._maximise(answers, classes, optimum.estimate)

    def _affordable_starts(self) -> int:
        work = self._mixture.features.size * len(self._mixture.level)
        fewest, most = (20, 60) if self._model.spec.has_exchangeable_classes else (2, 8)
        return int(np.clip(_WORK_FOR_STARTS / work, fewest, most))

    def _random_estimate(self, rng: np.random.Generator) -> Estimate:
        guess, slip = rng.uniform(0.05, 0.45, (2, len(self._model.item_names)))
        return Estimate(self._model.items.with_quality(guess, slip, rng), self._model.structure.random_state(rng))

    def _evaluate(self, estimate: Estimate) -> Optimum:
        expected = self._model.expected(self._mixture, estimate)
        log_prior = (self._answer_counts * np.log(estimate.probabilities + 1e-300)).sum()
        log_prior += self._class_counts @ np.log(self._model.class_shares(estimate) + 1e-300)
        return Optimum(estimate, expected, expected.log_likelihood + log_prior)

    def _maximise(self, answers: Floats, classes: Floats, previous: Estimate) -> Estimate:
        return Estimate(
            self._model.items.maximise(answers, previous.probabilities),
            self._model.structure.maximise(classes, previous.state),
        )

    def _step(self, expected: Expected, previous: Estimate) -> Estimate:
        return self._maximise(expected.answers + self._answer_counts, expected.classes + self._class_counts, previous)

    def _climb(self, current: Optimum, cycles: int, known: Sequence[Optimum] = ()) -> Optimum:
        """EM sped up by SQUAREM (Varadhan and Roland, 2008): two steps, a leap along them, and another step."""
        longest_leap = 4.0
        for _ in range(cycles):
            first = self._evaluate(self._step(current.expected, current.estimate))
            second = self._step(first.expected, first.estimate)
            leap = _leap(current.estimate, first.estimate, second, longest_leap)
            landed = self._evaluate(self._step(self._model.expected(self._mixture, leap), second))
            if landed.objective >= first.objective:
                longest_leap = min(2 * longest_leap, 1e4)
            else:
                landed, longest_leap = self._evaluate(second), max(longest_leap / 4, 2)
            if abs(landed.objective - current.objective) < self._tolerance:
                return replace(landed, converged=True)
            if any(other.objective > landed.objective and _distance(landed, other) < _SAME_PATH for other in known):
                return landed  # it is only following that one
            current = landed
        return current

    def _distinct(self, found: list[Optimum]) -> list[Optimum]:
        kept: list[Optimum] = []
        for optimum in sorted(found, key=lambda optimum: -optimum.objective):
            labelled = self._labelled(optimum, kept[0].estimate if kept else None)
            if all(_distance(labelled, other) > _SAME_OPTIMUM for other in kept):
                kept.append(labelled)
            if len(kept) == _FINALISTS:
                break
        return kept

    def _labelled(self, optimum: Optimum, like: Estimate | None) -> Optimum:
        """Puts exchangeable classes in the order of `like`, or else in the standard order."""
        if not self._model.spec.has_exchangeable_classes:
            return optimum
        probabilities, shares = optimum.estimate.probabilities[None], optimum.estimate.state[None]
        if like is None:
            order = relabel.standard_order(probabilities[0], shares.size)[None]
        else:
            order = relabel.matching_order(probabilities, shares, like.probabilities, like.state)
        (probabilities,), (shares,) = relabel.reordered(probabilities, shares, order)
        return replace(self._evaluate(Estimate(probabilities, shares)), converged=optimum.converged)


def rivals(optima: list[Optimum]) -> list[Optimum]:
    """The best optimum, and those close enough to it to hold a real part of the posterior."""
    return [optimum for optimum in optima if optimum.objective > optima[0].objective - _RIVAL_MARGIN]


def _distance(one: Optimum, other: Optimum) -> float:
    return float(np.abs(one.estimate.probabilities - other.estimate.probabilities).max())


def _leap(start: Estimate, first: Estimate, second: Estimate, longest: float) -> Estimate:
    x0, x1, x2 = (np.concatenate([point.probabilities.ravel(), point.state]) for point in (start, first, second))
    velocity, bend = x1 - x0, x2 - 2 * x1 + x0
    length = min(max(np.sqrt(velocity @ velocity / (bend @ bend + 1e-300)), 1), longest)
    # Going only part of the way to 0 or 1 lets a value come back if the leap was wrong about it.
    leapt = np.clip(x0 + 2 * length * velocity + length**2 * bend, 0.1 * x2, 0.9 + 0.1 * x2)
    size = start.probabilities.size
    return Estimate(normalised(leapt[:size].reshape(start.probabilities.shape)), leapt[size:])
