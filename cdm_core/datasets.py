"""Answers together with whatever else is known about them, and the built-in samples."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from cdm_core.data import QMatrix, Reading, ReadOptions, Responses, Source, align_qmatrix, read_answers, read_qmatrix
from cdm_core.data.text import counted
from cdm_core.errors import InputError
from cdm_core.models.simulate import Simulation
from cdm_core.models.spec import Pairs
from cdm_core.resources import SAMPLE_DATA


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    responses: Responses
    qmatrix: QMatrix | None = None  # in the order of the responses' items
    groups: Pairs = ()  # each item's class, where the source gives it
    simulation: Simulation | None = None
    reading: Reading | None = None

    @classmethod
    def read(cls, name: str, reading: Reading, qmatrix: QMatrix | None = None, by_position: bool = False) -> "Dataset":
        aligned = qmatrix and align_qmatrix(qmatrix, reading.responses.items, by_position)
        return cls(name, reading.responses, aligned, tuple((reading.groups or {}).items()), reading=reading)

    @classmethod
    def simulated(cls, simulation: Simulation) -> "Dataset":
        name = f"Simulated from: {simulation.model.spec.describe_model()}"
        return cls(name, simulation.responses, simulation.qmatrix, simulation.model.spec.groups, simulation)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for datasets with the same name, students, answers and skills."""
        responses, skills = self.responses, self.qmatrix
        words = (self.name, responses.students, responses.ids, responses.items, responses.categories, self.groups)
        tags = skills and (skills.skills, skills.needs.tobytes())
        return hashlib.sha256(ascii((words, tags)).encode() + responses.answers.tobytes()).hexdigest()

    def with_qmatrix(self, qmatrix: QMatrix | None) -> "Dataset":
        return replace(self, qmatrix=qmatrix)

    def __str__(self) -> str:
        students, items = self.responses.answers.shape
        skills = f", {counted(len(self.qmatrix.skills), 'skill')}" if self.qmatrix else ""
        return f"{self.name} ({counted(students, 'student')}, {counted(items, 'question')}{skills})"


class Sample(NamedTuple):
    title: str
    about: str


SAMPLES = {
    "class28": Sample("A class of 28", "A made-up class and a fractions quiz with four skills."),
    "fraction15": Sample("Fraction subtraction", "Tatsuoka's 536 students, 15 questions and 5 skills."),
    "fraction20": Sample("Fraction subtraction, all items", "The same students, 20 questions and 8 skills."),
    "ecpe": Sample("ECPE English grammar", "2,922 candidates, 28 questions and 3 skills."),
    "timss07": Sample("TIMSS 2007 mathematics", "698 students and 25 questions, many missing by booklet."),
    "carcinoma": Sample("Carcinoma ratings", "Seven pathologists rate 118 slides. For latent classes."),
    "gss82": Sample("General Social Survey 1982", "1,202 people answer four questions. For latent classes."),
    "three_groups": Sample("Three groups of items", "Okamoto's artificial example. For mixed membership."),
}


@cache
def load_sample(name: str) -> Dataset:
    if name not in SAMPLES:
        raise InputError(f"There is no sample “{name}”. The samples are: {', '.join(SAMPLES)}.")
    skills_file = SAMPLE_DATA / name / "qmatrix.csv"
    qmatrix = read_qmatrix(Source.from_path(skills_file)) if skills_file.is_file() else None
    options = ReadOptions(categorical=qmatrix is None)
    return Dataset.read(
        SAMPLES[name].title, read_answers(Source.from_path(SAMPLE_DATA / name / "responses.csv"), options), qmatrix
    )
