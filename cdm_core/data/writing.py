"""Writing a table as CSV."""

import re

import numpy as np
import pandas as pd

from cdm_core.data.text import FORMULA

_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with no index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for position in range(frame.shape[1]):
        if safe[position].dtype.kind == "O":
            texts = [value for value in safe[position].unique() if isinstance(value, str)]
            if any(_guarded(text) != text for text in texts):
                safe[position] = np.array([_guarded(value) for value in safe[position]], dtype=object)
    headings = [str(_guarded(heading)) for heading in frame.columns]
    return safe.to_csv(index=False, header=headings or False, lineterminator="\n").encode(errors="replace")


def _guarded(value: object) -> object:
    if not isinstance(value, str):
        return value
    is_formula = FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value)
    # Not every Python quotes a bare carriage return, and unquoted it would start a new row.
    return ("'" + value if is_formula else value).replace("\r\n", "\n").replace("\r", "\r\n")
