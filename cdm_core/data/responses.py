"""Who gave which answer to which question."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cdm_core import limits
from cdm_core.arrays import Bools, Ints, frozen
from cdm_core.errors import InputError

MISSING = -1
WRONG_OR_RIGHT = ("0", "1")


@dataclass(frozen=True, eq=False)
class Responses:
    """Students by items. Each cell is a position in the item's `categories`, or `MISSING`.

    Names may repeat and IDs may be empty: a student is a row.
    """

    students: tuple[str, ...]
    ids: tuple[str, ...]
    items: tuple[str, ...]
    answers: Ints
    categories: tuple[tuple[str, ...], ...] = ()  # left out, every item is wrong (0) or right (1)

    def __post_init__(self) -> None:
        limits.refuse_above(limits.MAX_STUDENTS, len(self.students), "students", "Use a sample of them.")
        limits.refuse_above(limits.MAX_ITEMS, len(self.items), "questions", "Split the test into parts.")
        object.__setattr__(self, "answers", frozen(self.answers, np.int8))
        object.__setattr__(self, "categories", self.categories or (WRONG_OR_RIGHT,) * len(self.items))
        if self.answers.shape != (len(self.students), len(self.items)) or len(self.ids) != len(self.students):
            raise InputError("The answers need one row for each student and one column for each question.")
        if not self.answered.any():
            raise InputError("There are no answers. Give one row per student and one column per question.")
        if ((self.answers < MISSING) | (self.answers >= self.category_counts)).any():
            raise InputError("An answer is not one of its question's categories.")
        refuse_repeats(self.items, "question")

    @property
    def answered(self) -> Bools:
        return self.answers != MISSING

    @cached_property
    def present(self) -> Bools:
        """Who answered anything. The others are left out of the likelihood."""
        return frozen(self.answered.any(axis=1), np.bool_)

    def some_present(self, most: float, rng: np.random.Generator) -> Ints:
        """The answers of those who were present, or of a random `most` of them."""
        answers = self.answers[self.present]
        return answers if len(answers) <= most else rng.choice(answers, int(most), replace=False)

    @property
    def category_counts(self) -> Ints:
        return np.array([len(labels) for labels in self.categories])

    def roster(self) -> pd.DataFrame:
        return pd.DataFrame({"student": self.students, "id": self.ids})

    def to_frame(self) -> pd.DataFrame:
        """`student`, `id`, then the label of each answer; missing answers are empty."""
        cells = {
            item: np.array([*labels, ""])[column]
            for item, labels, column in zip(self.items, self.categories, self.answers.T, strict=True)
        }
        return pd.concat([self.roster(), pd.DataFrame(cells)], axis=1)


def with_ids_of_namesakes(names: pd.Series, ids: pd.Series) -> pd.Series:
    return names.mask(names.duplicated(keep=False) & (ids != ""), names + " (" + ids + ")")


def refuse_repeats(names: tuple[str, ...], thing: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"The {thing} “{name}” appears {count} times. Give each its own name.")
