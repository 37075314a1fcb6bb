"""A table whose parts are known: what each column is for, and which cells belong to each question."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from cdm_core.arrays import Bools, Floats, Ints
from cdm_core.data.grid import Column
from cdm_core.data.options import Role
from cdm_core.data.platforms import Platform
from cdm_core.data.table import Table


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    cells: Column  # marks, or answers that need a key
    chosen: Column | None = None  # the answers behind the marks
    maximum: float | Floats = np.nan
    key: str = ""

    def take(self, indices: Ints | Bools) -> "Question":
        return replace(
            self,
            cells=self.cells.take(indices),
            chosen=self.chosen and self.chosen.take(indices),
            maximum=self.maximum[indices] if isinstance(self.maximum, np.ndarray) else self.maximum,
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """Each row of `table` is one attempt by one student."""

    table: Table
    roles: dict[int, Role]
    questions: tuple[Question, ...]
    platform: Platform | None = None
    is_scored: bool = False  # a platform marked the answers, so the cells need no second-guessing
    is_long: bool = False
    statistics: tuple[int, ...] = ()  # the grid's rows of totals and averages that a long table was rid of

    def columns(self, *roles: Role) -> list[Column]:
        return [self.table.columns[at] for role in roles for at in self.roles if self.roles[at] == role]

    def take(self, indices: Ints | Bools) -> "Layout":
        questions = tuple(question.take(indices) for question in self.questions)
        return replace(self, table=self.table.take(indices), questions=questions)

    def answered(self) -> Bools:
        """For each row, whether any question has an answer or a mark."""
        return np.any([question.cells.answered for question in self.questions], axis=0)


def told_apart(questions: Iterable[Question]) -> tuple[Question, ...]:
    """Platforms allow two questions with the same text; the second becomes “text (2)”."""
    seen: Counter[str] = Counter()
    renamed = []
    for question in questions:
        seen[question.name] += 1
        repeat = seen[question.name]
        renamed.append(replace(question, name=f"{question.name} ({repeat})") if repeat > 1 else question)
    return tuple(renamed)
