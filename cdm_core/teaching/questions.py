"""Questions to look at again. This needs no fit, so it also helps when a fit fails."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from cdm_core.arrays import Bools, Floats, normalised
from cdm_core.data import QMatrix
from cdm_core.data.text import listed, quoted
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError
from cdm_core.teaching.sketch import Sketch
from cdm_core.teaching.support import MISKEYED, SOUND, support, support_as_key

PROBLEMS = WRONG_KEY, ALL_WRONG, WRONG_TAG, ALL_RIGHT = (
    "Likely wrong key",
    "Everyone wrong",
    "Likely wrong skill tag",
    "Everyone right",
)
_KEY_EVIDENCE = np.log(8)  # any lower, and hard questions in weak classes are flagged
_TAG_EVIDENCE = np.log(100)
_TAG_GAIN_PER_STUDENT = 0.05  # with thousands of students, a trifling improvement is certain too
_MOST_OPTIONS = 6
_MOST_STUDENTS, _MOST_CELLS = 3000, 2**22


class _Flag(NamedTuple):
    problem: str
    advice: str
    suggestion: str = ""
    strength: float = 0


def questions_to_review(dataset: Dataset, model: str = "dina") -> pd.DataFrame:
    """`question`, `problem`, `advice`, `suggestion` (a key or skills) and `strength` (a log Bayes factor).

    The most serious come first, and the index is the question's position.
    """
    qmatrix, answers = dataset.qmatrix, dataset.responses.answers
    if qmatrix is None:
        raise InputError("Checking the questions needs a Q-matrix: which skills each question needs.")
    chosen = dataset.reading.chosen if dataset.reading else None
    sketch = Sketch(qmatrix.needs, model == "dino")
    present = np.flatnonzero(dataset.responses.present)
    rows = np.random.default_rng(0).permutation(present)[: min(_MOST_STUDENTS, _MOST_CELLS // len(sketch.traits))]
    (posterior,), (weights,) = sketch.fit(answers[None, rows])
    flags = {}
    for item, column in enumerate(answers.T):
        asked = column[rows] >= 0
        flag = None
        if asked.any() and (column == 0).any():
            # What the other answers say about each student, so that a question is never its own witness.
            undo = np.exp(-weights[asked, item, None]).astype(np.float32) - 1
            others = normalised(posterior[asked] * (1 + undo * sketch.able[:, item]))
            right, able = column[rows[asked]] == 1, others @ sketch.able[:, item]
            options = np.full(len(right), "") if chosen is None else chosen[rows[asked], item]
            if (options != "").sum() > len(options) / 2:
                flag = _better_option(options[options != ""], right[options != ""], able[options != ""])
            elif (column == 1).any():
                flag = _reversed(right, able)
            if flag is None and (column == 1).any():
                flag = _better_tags(sketch, qmatrix, item, right, others)
        if flag := flag or _unanimous(column[column >= 0] == 1):
            flags[item] = (qmatrix.items[item], *flag)
    order = sorted(flags, key=lambda item: (PROBLEMS.index(flags[item][1]), -flags[item][-1]))
    return pd.DataFrame([flags[item] for item in order], order, ["question", *_Flag._fields])


def _better_option(options: np.ndarray, right: Bools, able: Floats) -> _Flag | None:
    rivals = Counter(options[~right]).most_common(_MOST_OPTIONS - 1)
    if not rivals:
        return None
    n_options = len(rivals) + 1
    best, rival = max((support_as_key((options == option) & ~right, able, n_options), option) for option, _ in rivals)
    strength = best - support_as_key(right, able, n_options)
    picked = (options == rival) & ~right
    if strength < _KEY_EVIDENCE or able @ picked <= able @ right:
        return None
    key = quoted(Counter(options[right]).most_common(1)[0][0]) if right.any() else "the answer"
    advice = (
        f"Students who seem to have the skills chose {quoted(rival)} more often than {key}, which was marked right. "
        f"Check whether the key should be {quoted(rival)}. If the key is right, this is a mistake worth discussing."
    )
    return _Flag(WRONG_KEY, advice, rival, strength)


def _reversed(right: Bools, able: Floats) -> _Flag | None:
    strength = float(support(MISKEYED, right, able[:, None])[0] - support(SOUND, right, able[:, None])[0])
    advice = "Students who seem to have the skills did badly on this, and no better than the others. Check the key."
    return _Flag(WRONG_KEY, advice, "", strength) if strength >= _KEY_EVIDENCE else None


def _better_tags(sketch: Sketch, qmatrix: QMatrix, item: int, right: Bools, others: Floats) -> _Flag | None:
    """Tries every way to add one skill, remove one, or swap one for another."""
    tags = qmatrix.needs[item]
    one = np.eye(len(tags), dtype=bool)
    swaps = (one[tags, None] | one[~tags]).reshape(-1, len(tags))
    candidates = np.vstack([tags, tags ^ one, tags ^ swaps])
    candidates = candidates[candidates.any(axis=1)]
    supports = support(SOUND, right, others @ sketch.able_at(candidates))
    best, strength = candidates[supports.argmax()], float(supports.max() - supports[0])
    if strength < max(_TAG_EVIDENCE, _TAG_GAIN_PER_STUDENT * len(right)):
        return None
    likelier, given = (np.array(qmatrix.skills, dtype=object)[which] for which in (best, tags))
    advice = f"The answers fit {listed(likelier)} better than {listed(given)}. Check which skills this question needs."
    return _Flag(WRONG_TAG, advice, "; ".join(likelier), strength)


def _unanimous(right: Bools) -> _Flag | None:
    if len(right) and right.all():
        return _Flag(ALL_RIGHT, "It does not tell students apart. Next time, try a harder one.")
    if len(right) and not right.any():
        return _Flag(ALL_WRONG, "Check the key and the wording, and whether this has been taught.")
    return None
