"""The Python interface on DataFrames."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from cdm_core.analysis.results import Results, analyse
from cdm_core.choices import DIAGNOSTIC_MODELS, WITHOUT_LADDERS
from cdm_core.data import QMatrix, align_qmatrix, qmatrix_from_frame, responses_from_frame
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError
from cdm_core.models.priors import Prior, find_prior
from cdm_core.models.simulate import Simulation
from cdm_core.models.spec import ModelSpec, Pairs
from cdm_core.progress import Progress, silent

Data = pd.DataFrame | Dataset | Simulation


def fit(
    answers: Data,
    qmatrix: pd.DataFrame | QMatrix | None = None,
    *,
    model: str | None = None,
    structure: str | None = None,
    prior: Prior | str | Path = "pooled",
    hierarchy: Iterable[tuple[str, str]] = (),
    classes: int | None = None,
    groups: Mapping[str, object] | None = None,
    method: str = "auto",
    seed: int = 1,
    progress: Progress = silent,
) -> Results:
    """Fits a model to a table of students by questions, a sample or a simulation. See docs/python.md."""
    categorical = qmatrix is None if model is None else model not in DIAGNOSTIC_MODELS
    dataset = as_dataset(answers, qmatrix, categorical)
    pairs = tuple((str(item), str(label)) for item, label in (groups or {}).items())
    spec = specify(dataset, model, structure, find_prior(prior), tuple(hierarchy), classes, pairs)
    return analyse(dataset, spec, method, seed, progress)


def as_dataset(answers: Data, qmatrix: pd.DataFrame | QMatrix | None = None, categorical: bool = True) -> Dataset:
    if isinstance(answers, Simulation):
        answers = Dataset.simulated(answers)
    elif isinstance(answers, pd.DataFrame):
        answers = Dataset("DataFrame", responses_from_frame(answers, categorical=categorical))
    if qmatrix is None:
        return answers
    skills = qmatrix if isinstance(qmatrix, QMatrix) else qmatrix_from_frame(qmatrix)
    return answers.with_qmatrix(align_qmatrix(skills, answers.responses.items))


def specify(
    dataset: Dataset,
    model: str | None = None,
    structure: str | None = None,
    prior: Prior | None = None,
    hierarchy: Pairs = (),
    classes: int | None = None,
    groups: Pairs = (),
) -> ModelSpec:
    """Fills in what was not said from what the data come with."""
    if model is None:
        wants_classes = classes or groups or dataset.groups
        if dataset.qmatrix is None and not wants_classes:
            raise InputError(
                "There is no Q-matrix. Give one, to find each student's skills. Or find hidden classes without "
                "one: choose the model lca or ordered-lca with a number of classes, or mixed-membership with "
                "item groups."
            )
        model = "dina" if dataset.qmatrix and not (classes or groups) else "lca"
    if (model == "ordered-lca" and not classes) or (model == "lca" and not (classes or groups or dataset.groups)):
        raise InputError("Give the number of classes, or compare several numbers first.")
    if model in WITHOUT_LADDERS:
        groups = groups or dataset.groups
    structure = structure or ("hierarchy" if hierarchy else "free")
    return ModelSpec(
        model=model, structure=structure, prior=prior or Prior(), hierarchy=hierarchy, classes=classes, groups=groups
    )
