"""The question whose answer would say most about each unclear verdict."""

import numpy as np
import pandas as pd
from scipy.special import entr

from cdm_core.analysis.verdicts import UNCLEAR
from cdm_core.arrays import Floats, Ints
from cdm_core.data.text import quoted
from cdm_core.teaching.average import AverageModel
from cdm_core.teaching.view import ClassView, question_labels


def follow_ups(view: ClassView) -> pd.DataFrame:
    """One row for each unclear verdict, indexed by the student's position, with their most informative first.

    `ask` describes the question. `bits` is the mutual information between its answer and the `skill`.
    """
    average, qmatrix = AverageModel(view.results.fit), view.qmatrix
    like = [
        f"A question like {quoted(item)}" + f" ({label})" * (label != item)
        for label, item in zip(question_labels(qmatrix), qmatrix.items, strict=True)
    ]
    parts = []
    for skill, name in enumerate(qmatrix.skills):
        students = np.flatnonzero(view.verdicts[:, skill] == UNCLEAR)
        bits = _information(view, average, students, skill)
        asks = np.array([*like, f"A new question that needs only {quoted(name)}"], dtype=object)
        columns = {"student": view.names[students], "skill": name, "ask": asks[bits.argmax(axis=1)]}
        parts.append(pd.DataFrame(columns | {"bits": bits.max(axis=1)}, students))
    return pd.concat(parts).sort_values("bits", ascending=False, kind="stable").sort_index(kind="stable")


def _information(view: ClassView, average: AverageModel, students: Ints, skill: int) -> Floats:
    """Students by questions, then one of typical quality on the skill alone, if the quiz has none such."""
    needs = view.qmatrix.needs
    offered = np.append(needs[:, skill], not (needs[:, skill] & (needs.sum(axis=1) == 1)).any())
    if not len(students):
        return np.empty((0, len(offered)))
    right_if: list[list[Floats]] = [[], []]  # without the skill, and with it
    sides = (1 - average.has[:, skill], average.has[:, skill])
    for posterior in average.posteriors(view.answers[students]):
        for blocks, side in zip(right_if, sides, strict=True):
            weights = posterior * side + 1e-300
            blocks.append(weights @ average.right / weights.sum(axis=1, keepdims=True))
    typical = np.median(average.right.min(axis=0)), np.median(average.right.max(axis=0))
    without, having = (
        np.column_stack([np.vstack(blocks), np.full(len(students), new)])
        for blocks, new in zip(right_if, typical, strict=True)
    )
    chance = view.probabilities[students, skill, None]
    noise = chance * _entropy(having) + (1 - chance) * _entropy(without)
    return np.where(offered, _entropy(chance * having + (1 - chance) * without) - noise, -np.inf)


def _entropy(chance: Floats) -> Floats:
    return (entr(chance) + entr(1 - chance)) / np.log(2)
