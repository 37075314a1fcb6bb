"""EM from many starts: for maximum likelihood, and to find where the sampler's chains should start."""

from dataclasses import dataclass

import numpy as np

from cdm_core.engine.climbing import NEXT_TO_NOTHING, Climber, Points, distance
from cdm_core.models import relabel
from cdm_core.models.mixture import Expected, Mixture
from cdm_core.models.model import Estimate, Model
from cdm_core.progress import Progress, silent

_FINALISTS = 6
_WORK_FOR_STARTS = 6e6  # in cells of the likelihood's matrix product
_SAME_OPTIMUM = 0.1  # the largest difference in any answer probability
_RIVAL_MARGIN = 5  # in log density
_SEARCHING = "Searching for the best fit"


@dataclass(frozen=True, eq=False)
class Optimum:
    estimate: Estimate
    expected: Expected  # at the estimate
    objective: float
    converged: bool


class Em:
    def __init__(self, model: Model, mixture: Mixture, regularised: bool) -> None:
        self._model, self._mixture = model, mixture
        self._climber = Climber(model, mixture, regularised)

    def optima(self, progress: Progress = silent, starts: int | None = None) -> list[Optimum]:
        """The distinct optima that many starts reach, best first. Every call gives the same ones."""
        climber, random = self._climber, self._random_estimates(starts or self._affordable_starts())
        scouted, _ = climber.climb(random, scouting=True, report=lambda done: progress(_SEARCHING, 0.7 * done))
        finalists, _ = self._distinct(scouted)
        finished, converged = climber.climb(finalists, scouting=False, report=lambda _: progress(_SEARCHING, 0.7))
        best, rows = self._distinct(finished)
        points = map(climber.evaluate(best).take, range(len(rows)))
        return [
            Optimum(point.estimate, point.expected, float(point.objective), bool(converged[row]))
            for point, row in zip(points, rows, strict=True)
        ]

    def scattered(self, optimum: Optimum, rng: np.random.Generator) -> Estimate:
        """A random estimate about twice as far from the optimum as a posterior draw would be."""
        expected, climber = optimum.expected, self._climber
        answers = rng.gamma((expected.answers / 4 + climber.answer_counts + 0.5) * self._model.items.possible)
        classes = rng.gamma(expected.classes / 4 + climber.class_counts) + NEXT_TO_NOTHING
        return self._model.maximise(answers, classes, optimum.estimate)

    def _affordable_starts(self) -> int:
        work = self._mixture.features.size * len(self._mixture.level)
        fewest, most = (20, 60) if self._model.spec.has_exchangeable_classes else (2, 8)
        return int(np.clip(_WORK_FOR_STARTS / work, fewest, most))

    def _random_estimates(self, count: int) -> Estimate:
        rng, probabilities, states = np.random.default_rng(0), [], []
        for _ in range(count):
            guess, slip = rng.uniform(0.05, 0.45, (2, len(self._model.item_names)))
            probabilities.append(self._model.items.with_quality(guess, slip, rng))
            states.append(self._model.structure.random_state(rng))
        return Estimate(np.array(probabilities), np.array(states))

    def _distinct(self, points: Points) -> tuple[Estimate, list[int]]:
        """The best estimates that differ from each other, and their rows."""
        ranked = np.argsort(-points.objective, kind="stable").tolist()
        labelled = self._labelled(points.estimate, ranked[0])
        kept: list[int] = []
        while ranked and len(kept) < _FINALISTS:
            kept.append(ranked.pop(0))
            is_apart = distance(labelled.probabilities, labelled.probabilities[kept[-1]]) > _SAME_OPTIMUM
            ranked = [row for row in ranked if is_apart[row]]
        return Estimate(labelled.probabilities[kept], labelled.state[kept]), kept

    def _labelled(self, estimates: Estimate, best: int) -> Estimate:
        """Puts the exchangeable classes of the best estimate in the standard order, and the others' to match."""
        if not self._model.spec.has_exchangeable_classes:
            return estimates
        probabilities, shares = estimates.probabilities, estimates.state
        order = relabel.matching_order(probabilities, shares, probabilities[best], shares[best])
        order[best] = np.arange(shares.shape[1])
        standard = relabel.standard_order(probabilities[best], shares.shape[1])
        return Estimate(*relabel.reordered(probabilities, shares, order[:, standard]))


def rivals(optima: list[Optimum]) -> list[Optimum]:
    """The best optimum, and those close enough to it to hold a real part of the posterior."""
    return [optimum for optimum in optima if optimum.objective > optima[0].objective - _RIVAL_MARGIN]
