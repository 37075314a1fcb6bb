"""Several classes' files as one table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cdm_core.data.categories import ordered_labels
from cdm_core.data.matching import match_items
from cdm_core.data.reading import Reading, headline
from cdm_core.data.responses import MISSING, Responses
from cdm_core.data.text import listed
from cdm_core.errors import InputError


def combine(readings: Mapping[str, Reading]) -> Reading:
    """One reading of several classes, keyed by their labels, with the questions in the first one's order."""
    if not readings:
        raise InputError("Give at least one file of answers.")
    (first_label, first), *_ = readings.items()
    if len(readings) == 1:
        return first
    items = first.responses.items
    orders = [_item_order(label, reading, first_label, items) for label, reading in readings.items()]
    parts = [reading.responses for reading in readings.values()]
    seen = [[_labels_used(part, at) for at in order] for part, order in zip(parts, orders, strict=True)]
    categories = tuple(ordered_labels(item, set().union(*used)) for item, *used in zip(items, *seen, strict=True))
    answers, chosen = [], []
    for reading, order in zip(readings.values(), orders, strict=True):
        part = reading.responses
        recoded = [
            np.append(pd.Index(labels).get_indexer(pd.Index(part.categories[at])), MISSING)[part.answers[:, at]]
            for labels, at in zip(categories, order, strict=True)
        ]
        answers.append(np.column_stack(recoded))
        chosen += [] if reading.chosen is None else [reading.chosen[:, order]]
    students = tuple(student for part in parts for student in part.students)
    ids = tuple(id_ for part in parts for id_ in part.ids)
    responses = Responses(students, ids, items, np.vstack(answers), categories)
    totals = headline(int(responses.present.sum()), len(students), len(items))
    notes = [f"{label}: {note}" for label, reading in readings.items() for note in reading.notes]
    return Reading(
        responses=responses,
        notes=(f"{totals}, in {len(readings)} files.", *notes),
        groups=first.groups,
        key=first.key,
        chosen=np.vstack(chosen) if len(chosen) == len(readings) else None,
        cohorts=tuple(label for label, part in zip(readings, parts, strict=True) for _ in part.students),
    )


def _item_order(label: str, reading: Reading, first_label: str, items: tuple[str, ...]) -> list[int]:
    own = reading.responses.items
    matches = match_items(own, items, by_position=False).matches
    unmatched = [item for item in items if not matches[item]] + [n for n in own if n not in matches.values()]
    if unmatched:
        raise InputError(
            f"{label} and {first_label} do not have the same questions. "
            f"In only one of them: {listed(unmatched)}. Use the same names in both, or analyse the files separately."
        )
    return [own.index(name) for name in matches.values() if name]


def _labels_used(responses: Responses, item: int) -> set[str]:
    return {responses.categories[item][code] for code in np.unique(responses.answers[:, item]) if code != MISSING}
