"""A sheet as a rectangle of text cells. Work is done once for each distinct value, never cell by cell."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cdm_core.arrays import Bools, Floats, Ints
from cdm_core.data import words
from cdm_core.data.text import fold, number, tidy
from cdm_core.errors import InputError

# Enough for any table within the limits on file size, students and questions.
MAX_ROWS = 2_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 30_000_000

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Grid:
    sheet: str  # empty for a text file
    codes: Ints  # rows by columns, into `texts`; 0 is the empty cell
    texts: Texts
    lengths: Ints  # the number of cells that the file wrote in each row
    transposed: bool = False
    guessed_encoding: str = ""

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]], sheet: str = "") -> "Grid":
        seen: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        cells, lengths, width = array("i"), array("i"), 0
        for row in rows:
            lengths.append(len(row))
            width = max(width, len(row))
            refuse_extent(len(lengths), width)
            cells.extend(map(seen.__getitem__, row))
        merged, texts = pd.factorize(np.array([tidy(cell) for cell in seen], dtype=object))
        codes = np.zeros((len(lengths), width), dtype=np.int32)
        codes[np.arange(width) < np.array(lengths)[:, None]] = merged.astype(np.int32)[np.asarray(cells)]
        return cls(sheet, codes, texts, np.array(lengths))

    @cached_property
    def filled_rows(self) -> Ints:
        return np.flatnonzero(self.codes.any(axis=1))

    def row(self, index: int) -> list[str]:
        return [text.replace("\n", " ") for text in self.texts[self.codes[index]]]

    def transpose(self, first_row: int) -> "Grid":
        """Rows for columns, with any titles above `first_row` emptied."""
        codes = self.codes.T.copy()
        refuse_extent(*codes.shape)
        codes[:, :first_row] = 0
        return replace(self, codes=codes, lengths=np.full(len(codes), codes.shape[1]), transposed=True)

    def address(self, row: int, column: int) -> str:
        return f"{letter(row)}{column + 1}" if self.transposed else f"{letter(column)}{row + 1}"

    def row_name(self, row: int) -> str:
        return f"column {letter(row)}" if self.transposed else f"row {row + 1}"


@dataclass(frozen=True, eq=False)
class Column:
    """Cells of a grid, one for each row of a table. A long table's question draws on scattered cells."""

    grid: Grid
    heading: str
    rows: Ints  # -1 where the file has no such cell
    position: int | Ints

    @cached_property
    def _factors(self) -> tuple[Ints, list[str]]:
        codes, distinct = pd.factorize(np.where(self.rows < 0, 0, self.grid.codes[self.rows, self.position]))
        return codes.astype(np.int32), [text.replace("\n", " ") for text in self.grid.texts[distinct]]

    @property
    def values(self) -> list[str]:
        """The distinct texts, in order of appearance."""
        return self._factors[1]

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(value) for value in self.values]

    @cached_property
    def folded_codes(self) -> Ints:
        """Equal for cells that differ only in case or spacing."""
        return pd.factorize(np.array(self._folded, dtype=object))[0][self._factors[0]]

    def map(self, function: Callable[[str], Any], dtype: type = object) -> NDArray[Any]:
        return np.array([function(value) for value in self.values], dtype=dtype)[self._factors[0]]

    def among(self, folded: Collection[str]) -> Bools:
        return np.array([value in folded for value in self._folded], dtype=bool)[self._factors[0]]

    @property
    def texts(self) -> Texts:
        return self.map(str)

    @property
    def numbers(self) -> Floats:
        return self.map(number, float)

    @cached_property
    def filled(self) -> Bools:
        """Neither empty nor a ditto mark."""
        return ~self.among(words.DITTO | {""})

    @cached_property
    def answered(self) -> Bools:
        return ~self.among(words.NO_ANSWER)

    def share(self, test: Callable[[str], Any]) -> float:
        """The share of the answered cells that pass the test; 0 if there are none."""
        return float(self.map(lambda value: bool(test(value)), bool)[self.answered].sum()) / max(
            int(self.answered.sum()), 1
        )

    def text(self, index: int) -> str:
        return self.values[self._factors[0][index]]

    def only_value(self) -> str:
        """Empty if the answered cells vary, as a key does between versions of a test."""
        values = set(self.texts[self.answered])
        return values.pop() if len(values) == 1 else ""

    def take(self, indices: Ints | Bools | slice) -> "Column":
        position = self.position if isinstance(self.position, int) else self.position[indices]
        return Column(self.grid, self.heading, self.rows[indices], position)

    def address(self, index: int) -> str:
        position = self.position if isinstance(self.position, int) else int(self.position[index])
        return self.grid.address(int(self.rows[index]), position)


def group_numbers(columns: Sequence[Column]) -> Ints:
    """Rows that agree in all these columns share a number. The numbers rise in order of appearance."""
    numbers = np.zeros(len(columns[0].rows), dtype=int)
    for column in columns:
        numbers = pd.factorize(numbers * len(column.values) + column.folded_codes)[0]
    return numbers


def letter(position: int) -> str:
    """A spreadsheet's name for a column: A, B, ... Z, AA."""
    before, last = divmod(position, 26)
    return (letter(before - 1) if before else "") + chr(ord("A") + last)


def refuse_extent(rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > most_cells:
        raise InputError(
            f"The cells reach row {rows:,} and column {letter(max(columns, 1) - 1)}, past the limit. "
            "Delete any stray cells far from the table, or use a sample of the students."
        )
