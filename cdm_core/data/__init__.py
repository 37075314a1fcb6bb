"""Answers and Q-matrices, and reading them from files.

Answers pass through `files` (bytes to a grid), `table` and `shapes` (where the table is, and its shape),
`wide`, `exports`, `long` and `roles` (what each column is for), `rows` and `roster` (who the students are), then
`keys` and `scoring`, or `categories`. `reading` runs these steps.
"""

from cdm_core.data.cohorts import combine
from cdm_core.data.frames import qmatrix_from_frame, responses_from_frame
from cdm_core.data.keys import KeyNeeded
from cdm_core.data.matching import ItemMatch, align_qmatrix, match_items
from cdm_core.data.options import ReadOptions, Role
from cdm_core.data.pairs import read_pairs
from cdm_core.data.qmatrix import QMatrix
from cdm_core.data.reading import ColumnRole, Preview, Reading, preview, read_answers
from cdm_core.data.responses import MISSING, Responses
from cdm_core.data.skills import find_qmatrix, read_qmatrix
from cdm_core.data.source import Source
from cdm_core.data.writing import csv_bytes

__all__ = [
    "MISSING",
    "ColumnRole",
    "ItemMatch",
    "KeyNeeded",
    "Preview",
    "QMatrix",
    "ReadOptions",
    "Reading",
    "Responses",
    "Role",
    "Source",
    "align_qmatrix",
    "combine",
    "csv_bytes",
    "find_qmatrix",
    "match_items",
    "preview",
    "qmatrix_from_frame",
    "read_answers",
    "read_pairs",
    "read_qmatrix",
    "responses_from_frame",
]
