"""Simulation studies: how well a model recovers known truth, by class size, quiz, item quality and prior."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from cdm_core import limits
from cdm_core.analysis import recovery
from cdm_core.analysis.people import score_own_students
from cdm_core.analysis.verdicts import USUAL
from cdm_core.arrays import Floats
from cdm_core.choices import DIAGNOSTIC_MODELS
from cdm_core.data import QMatrix
from cdm_core.engine.fit import run_fit
from cdm_core.errors import InputError
from cdm_core.lab.batches import Finished, Record, key_of
from cdm_core.models import designs
from cdm_core.models.priors import PRESETS, Prior, Setting
from cdm_core.models.simulate import Design, simulate
from cdm_core.models.spec import ModelSpec, Pairs

FACTORS = ["students", "questions", "quality", "prior"]
_MOST_FITS = 5000
_KINDS = ("guess", "slip", "skill rate", "answer probability", "class share")
_Rate = Annotated[float, Field(gt=0, lt=1)]
_Counts = Annotated[tuple[Annotated[int, Field(ge=1)], ...], Field(min_length=1)]


class Quality(Setting):
    """The ranges from which each question's guess and slip are drawn evenly."""

    guess: tuple[_Rate, _Rate]
    slip: tuple[_Rate, _Rate] = (0.05, 0.2)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.guess[0] > self.guess[1] or self.slip[0] > self.slip[1] or self.guess[1] + self.slip[1] >= 1:
            raise InputError("Give each range from low to high, with the highest guess and slip adding to under 1.")
        return self

    def __str__(self) -> str:
        return "guesses of {:.0%} to {:.0%}, slips of {:.0%} to {:.0%}".format(*self.guess, *self.slip)


QUALITIES = {
    "open": Quality(guess=(0.03, 0.2)),
    "four-option": Quality(guess=(0.2, 0.4)),
    "true-false": Quality(guess=(0.45, 0.6)),
    "error-prone": Quality(guess=(0.2, 0.4), slip=(0.2, 0.35)),
}


class Study(Setting):
    """Every combination of `students`, `questions`, `qualities` and `priors`, each `replications` times."""

    students: _Counts = (15, 30, 100)
    questions: _Counts = (16,)
    qualities: dict[str, Quality] = Field({"four-option": QUALITIES["four-option"]}, min_length=1)
    priors: dict[str, Prior | None] = Field({"pooled": PRESETS["pooled"]}, min_length=1)  # None: ML
    replications: Annotated[int, Field(ge=1)] = 10
    model: str = "dina"
    structure: str = "free"
    hierarchy: Pairs = ()
    traits: Annotated[int, Field(ge=1)] = 4  # skills, or classes
    quiz: QMatrix | None = None  # cut or repeated to each number of questions, in place of a balanced quiz
    mastery: _Rate = 0.5
    seed: Annotated[int, Field(ge=0)] = 1

    model_config = Setting.model_config | {"arbitrary_types_allowed": True}

    @model_validator(mode="after")
    def _check(self) -> Self:
        limits.refuse_above(_MOST_FITS, self.n_fits, "fits in this study", "Ask for fewer replications or settings.")
        limits.refuse_above(limits.MAX_STUDENTS, max(self.students), "students", "Simulate fewer.")
        limits.refuse_above(limits.MAX_ITEMS, max(self.questions), "questions", "Simulate fewer.")
        for questions, prior in product(self.questions, self.priors.values()):
            design = self._design(1, questions)  # refused here, not after other settings have been fitted
            simulate(replace(design, spec=design.spec.changed(prior=prior or Prior())))
        return self

    @property
    def n_fits(self) -> int:
        return self.replications * len(self._cells())

    def _cells(self) -> list[tuple[int, int, str, str]]:
        return list(product(sorted({*self.students}), sorted({*self.questions}), self.qualities, self.priors))

    def _design(self, students: int, questions: int) -> Design:
        if self.model not in DIAGNOSTIC_MODELS:
            return replace(designs.class_design(self.model, self.traits, questions), students=students)
        qmatrix = _resized(self.quiz, questions) if self.quiz else designs.balanced_qmatrix(self.traits, questions)
        spec = ModelSpec(model=self.model, structure=self.structure, hierarchy=self.hierarchy)
        return Design(spec, students, qmatrix, skill_rates=self.mastery)

    def _runs(self) -> Iterator[tuple[dict[str, Any], str, Callable[[], Record]]]:
        """Replication by replication, so that an interrupted study has some of every setting."""
        cells = []
        for cell in self._cells():
            design, quality, prior = self._design(*cell[:2]), self.qualities[cell[2]], self.priors[cell[3]]
            quiz = design.qmatrix and (design.qmatrix.items, design.qmatrix.skills, design.qmatrix.needs.tolist())
            key = key_of(cell[:2], design.spec, quiz, design.skill_rates, quality, prior)
            cells.append((dict(zip(FACTORS, cell, strict=True)), key, partial(replicate, design, quality, prior)))
        for number, (labels, key, work) in product(range(self.replications), cells):
            seed = self.seed * _MOST_FITS + number
            yield labels | {"replication": number + 1}, f"{key}-{seed}", partial(work, seed)

    def jobs(self) -> dict[str, Callable[[], Record]]:
        return {key: work for _, key, work in self._runs()}

    def tables(self, finished: Finished) -> "StudyTables":
        """Of the replications that have finished."""
        rows = pd.DataFrame([labels | finished[key] for labels, key, _ in self._runs() if key in finished])
        long = rows.drop(columns="replication").melt(FACTORS, var_name="measure").astype({"value": float}).dropna()
        groups = long.groupby([*FACTORS, "measure"], sort=False).value
        summary = groups.agg(estimate="mean", se="sem", replications="size").reset_index()
        return StudyTables(rows, summary.sort_values(["students", "questions"], kind="stable", ignore_index=True))


@dataclass(frozen=True, eq=False)
class StudyTables:
    replications: pd.DataFrame  # one row for each fit
    summary: pd.DataFrame  # the factors, `measure`, its `estimate` with standard error `se`, and `replications`

    def questions_needed(self, accuracy: float) -> pd.DataFrame:
        """The fewest questions tried that reach this mean accuracy; empty where none does."""
        rows = self.summary[self.summary.measure == "accuracy"]
        rows = rows.assign(enough=rows.questions.where(rows.estimate >= accuracy).astype("Int64"))
        groups = rows.groupby(["quality", "prior", "students"])
        return groups.agg(questions_needed=("enough", "min"), best_accuracy=("estimate", "max")).reset_index()


def _resized(quiz: QMatrix, questions: int) -> QMatrix:
    rows = np.arange(questions)
    names = tuple(quiz.items[row] if row < len(quiz.items) else f"added question {row + 1}" for row in rows)
    return QMatrix(names, quiz.skills, quiz.needs[rows % len(quiz.items)])


def replicate(design: Design, quality: Quality, prior: Prior | None, seed: int) -> Record:
    """Simulates one class and fits it. The class does not depend on the prior, so priors compete on equal terms."""
    truth = simulate(designs.with_random_items(design, quality.guess, quality.slip, seed), seed)
    spec = design.spec.changed(prior=prior or Prior())
    fit = run_fit(truth.responses, truth.qmatrix, spec, "auto" if prior else "ml", seed % 2**31)
    if not fit.converged:
        return {"converged": False}
    true_traits = recovery.aligned_truth(fit, truth).traits
    record = {"converged": True} | _verdict_measures(score_own_students(fit).traits, true_traits, spec.is_diagnostic)
    errors = recovery.discrepancies(fit, truth.model, truth.parameters)
    for kind, part in errors[errors.kind.isin(_KINDS)].groupby("kind", sort=False):
        record[f"{kind} bias"] = float(part.discrepancy.mean())
        record[f"{kind} rmse"] = float(np.sqrt(np.square(part.discrepancy).mean()))
        if prior:
            record[f"{kind} coverage"] = float(part.reference.between(part.lower, part.upper).mean())
    return record


def _verdict_measures(probabilities: Floats, truth: Floats, of_skills: bool) -> Record:
    if of_skills:
        right, certainty = (probabilities > 0.5) == (truth > 0.5), np.maximum(probabilities, 1 - probabilities)
    else:
        right, certainty = probabilities.argmax(axis=1) == truth.argmax(axis=1), probabilities.max(axis=1)
    confident = certainty >= USUAL.upper
    wrong = {"confident but wrong": float(1 - right[confident].mean())} if confident.any() else {}
    return {"accuracy": float(right.mean()), "confident": float(confident.mean())} | wrong
