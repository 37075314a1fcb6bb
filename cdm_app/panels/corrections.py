"""The controls that correct how a file of answers is read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from cdm_app import show
from cdm_app.server import Uploads
from cdm_app.state import forget_values, kept, remember, workspace
from cdm_core.data import Preview, Reading, Role, Source, preview
from cdm_core.data.grid import letter

_AUTOMATIC = "Work it out"
_ENCODINGS = [
    "utf-8",
    "utf-16",
    "cp1250",
    "cp1251",
    "cp1252",
    "cp1253",
    "cp1254",
    "cp1256",
    "gbk",
    "big5",
    "cp932",
    "cp949",
]
_PASS_MARKS = {"Full marks": None, "Three quarters or more": 0.75, "Half or more": 0.5, "Any marks": 1e-6}
_MOST_OPTIONS = 30


def forget() -> None:
    forget_values("read.")


def panel(uploads: Uploads, opened: bool) -> None:
    section = st.expander(
        "Correct how the file was read", expanded=opened, on_change="rerun", key=f"corrections {opened}"
    )
    if not section.open:
        return
    with section, show.explaining():
        before = uploads.options
        first = next(iter(uploads.answers.values()))
        _scoring(uploads)
        if uploads.options == before:
            outline = remember("preview", (first, before), lambda: preview(first, before))
            _layout(uploads, outline)
            _roles(uploads, outline)
            _key(uploads)
        if uploads.options != before:
            st.rerun()


def _choice(label: str, name: str, current: str | None, options: Sequence[str]) -> str | None:
    chosen = kept(st.selectbox, label, f"read.{name}", current or _AUTOMATIC, [_AUTOMATIC, *options])
    return None if chosen == _AUTOMATIC else chosen


def _scoring(uploads: Uploads) -> None:
    options = uploads.options
    with st.container(horizontal=True):
        attempt = _choice("Attempt that counts", "attempt", options.attempt, ["first", "last"])
        blank = _choice("A blank is", "blank", options.blank, ["wrong", "missing"])
        pass_mark = _PASS_MARKS[kept(st.selectbox, "Counts as right", "read.pass", "Full marks", list(_PASS_MARKS))]
        encoding = _choice("Text encoding", "encoding", options.encoding, _ENCODINGS)
    categorical = kept(
        st.checkbox, "The cells are ratings or survey answers, not marks", "read.categorical", options.categorical
    )
    changes: dict = {"attempt": attempt, "blank": blank, "pass_mark": pass_mark, "encoding": encoding}
    uploads.options = replace(options, categorical=categorical, **changes)


def _layout(uploads: Uploads, outline: Preview) -> None:
    options, sheet = uploads.options, None
    with st.container(horizontal=True):
        if len(outline.sheets) > 1:
            sheet = _choice("Sheet", "sheet", options.sheet, outline.sheets)
        found = f"Found: {outline.header_row}" if outline.header_row else "Found: none"
        row = kept(st.number_input, "Row of headings (0 for none)", "read.header", None, 0, 1000, placeholder=found)
        direction = _choice("Each student is a", "direction", None, ["row", "column"])
    transposed = None if direction is None else direction == "column"
    if (sheet, row, transposed) != (options.sheet, options.header_row, options.transposed):
        uploads.options = replace(options, sheet=sheet, header_row=row, transposed=transposed, roles={})
    cells = pd.DataFrame(outline.cells).fillna("").rename(columns=letter)
    st.caption("The top of the file, as it is")
    show.grid(pd.concat([pd.DataFrame({"row": cells.index + 1}), cells], axis=1), height=220)


def _roles(uploads: Uploads, outline: Preview) -> None:
    if not outline.columns:
        return
    st.caption("Change what a column is for")
    roles, names = uploads.options.roles, [f"{c.letter}: {c.heading} ({c.role})" for c in outline.columns]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Column", names, placeholder="Choose the columns whose role is wrong")
        role = st.selectbox(
            "Use it as", list(map(str, Role)), None, disabled=not chosen, width=200, key=f"role {chosen}"
        )
        if role:
            changes = {outline.columns[names.index(name)].position: role for name in chosen}
            uploads.options = replace(uploads.options, roles={**roles, **changes})
        if roles and st.button("Undo my changes to the columns"):
            uploads.options = replace(uploads.options, roles={})


def _key(uploads: Uploads) -> None:
    """Lets the teacher change the key of a file that shows which answers were chosen."""
    reading = workspace().remembered["reading"][1]
    if isinstance(reading, Reading) and reading.chosen is not None and st.toggle("Change the answer key"):
        seen = {
            item: tuple(filter(None, dict.fromkeys([reading.key.get(item), *column])))
            for item, column in zip(reading.responses.items, reading.chosen.T, strict=True)
        }
        ask_for_key(uploads, seen, reading.key)


def ask_for_key(uploads: Uploads, answers: Mapping[str, Sequence[str]], key: Mapping[str, str] | None = None) -> None:
    def take(sources: list[Source]) -> None:
        uploads.options = replace(uploads.options, key_file=sources[0], key={})

    show.receive_files("Upload a key: each question with its right answer", "key", take)
    with st.form("key form"):
        st.caption("Or choose each right answer here.")
        chosen = {}
        with st.container(height=min(420, 90 * len(answers)), border=False):
            for item, seen in answers.items():
                options, current = list(seen[:_MOST_OPTIONS]), (key or {}).get(item)
                index = options.index(current) if current in options else None
                chosen[item] = st.selectbox(
                    show.plain(item), options, index, key=f"key {item}", accept_new_options=True
                )
        if st.form_submit_button("Use this key", type="primary"):
            changed = {item: answer for item, answer in chosen.items() if answer and answer != (key or {}).get(item)}
            uploads.options = replace(uploads.options, key={**uploads.options.key, **changed})
            st.rerun()
