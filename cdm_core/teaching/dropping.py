"""The same analysis without one question."""

from dataclasses import replace

import numpy as np

from cdm_core.data import QMatrix, Reading
from cdm_core.data.reading import headline
from cdm_core.data.text import listed, quoted
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError
from cdm_core.models.spec import ModelSpec
from cdm_core.teaching.view import question_labels


def skills_lost(qmatrix: QMatrix, item: int) -> list[str]:
    """The skills that no other question needs."""
    return [qmatrix.skills[skill] for skill in np.flatnonzero(qmatrix.needs.sum(axis=0) == qmatrix.needs[item])]


def without_question(dataset: Dataset, spec: ModelSpec, item: int) -> tuple[Dataset, ModelSpec]:
    """What to refit. A skill that is left with no question goes too."""
    qmatrix, responses = dataset.qmatrix, dataset.responses
    if qmatrix is None or len(responses.items) == 1:
        raise InputError("A question can be dropped only from a quiz with skills and at least two questions.")
    name, lost = responses.items[item], skills_lost(qmatrix, item)

    def others(values: tuple) -> tuple:
        return values[:item] + values[item + 1 :]

    answers = np.delete(responses.answers, item, axis=1)
    responses = replace(
        responses, items=others(responses.items), answers=answers, categories=others(responses.categories)
    )
    needs = np.delete(qmatrix.needs, item, axis=0)
    skills = tuple(skill for skill in qmatrix.skills if skill not in lost)
    smaller = QMatrix(responses.items, skills, needs[:, needs.any(axis=0)], others(question_labels(qmatrix)))

    reading = dataset.reading or Reading(responses=responses, notes=())
    totals = headline(int(responses.present.sum()), *answers.shape)
    dropped = f"Dropped the question {quoted(name)}" + (f", and with it {listed(lost)}." if lost else ".")
    reading = replace(
        reading,
        responses=responses,
        notes=(f"{totals}.", *reading.notes[1:], dropped),
        key={question: key for question, key in reading.key.items() if question != name},
        chosen=None if reading.chosen is None else np.delete(reading.chosen, item, axis=1),
    )
    groups = tuple(pair for pair in dataset.groups if pair[0] != name)
    return Dataset(dataset.name, responses, smaller, groups, reading=reading), _spec_without(spec, name, lost)


def _spec_without(spec: ModelSpec, question: str, skills: list[str]) -> ModelSpec:
    pairs = spec.hierarchy
    for skill in skills:  # what rested on it now rests on its prerequisites
        bridges = [(first, last) for first, to in pairs if to == skill for since, last in pairs if since == skill]
        pairs = tuple(dict.fromkeys(pair for pair in (*pairs, *bridges) if skill not in pair))
    prior = spec.prior.changed(items=tuple(own for own in spec.prior.items if own.item != question))
    structure = "free" if spec.hierarchy and not pairs else spec.structure
    return spec.changed(prior=prior, hierarchy=pairs, structure=structure)
