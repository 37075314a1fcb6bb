"""Saying which skills each question needs: from a file, or by ticking them on the page."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from cdm_app import show
from cdm_app.server import Uploads
from cdm_app.state import forget_values, kept, remember, workspace
from cdm_core import limits
from cdm_core.data import QMatrix, Source, align_qmatrix, find_qmatrix, match_items, read_qmatrix
from cdm_core.errors import InputError
from cdm_core.reports import templates

MOST_QUESTIONS_TICKED = 120


def panel(uploads: Uploads, items: Sequence[str] | None) -> QMatrix | None:
    """The Q-matrix for these items, once it is complete. `items` is None while the answers cannot be read."""

    def take(sources: list[Source]) -> None:
        uploads.qmatrix = sources[0]
        forget_values("skills.by position")

    def remove() -> None:
        uploads.qmatrix = None

    if uploads.qmatrix:
        show.kept_file(uploads.qmatrix.name, remove, key="qmatrix")
    qmatrix = None
    if items:
        with show.explaining():
            qmatrix = _from_file(uploads, items) if _has_file(uploads) else editor(items, "skills")
    label = "Replace the Q-matrix file" if uploads.qmatrix else "Or upload a Q-matrix: a table of questions and skills"
    show.receive_files(label, "qmatrix", take)
    return qmatrix


def _in_workbook(uploads: Uploads) -> QMatrix | None:
    first = next(iter(uploads.answers.values()))
    return remember("skills sheet", first, lambda: find_qmatrix(first) if first.is_packed else None)


def _has_file(uploads: Uploads) -> bool:
    return bool(uploads.qmatrix or (not workspace().values.get("skills.names") and _in_workbook(uploads)))


def _from_file(uploads: Uploads, items: Sequence[str]) -> QMatrix | None:
    source = uploads.qmatrix
    given = remember("qmatrix", source, lambda: read_qmatrix(source)) if source else _in_workbook(uploads)
    assert given
    try:
        qmatrix = align_qmatrix(given, items)
    except InputError:
        proposal = match_items(given.items, items).matches
        if None in proposal.values():
            raise
        st.warning("The two files name the questions differently. Check that each row is one and the same question.")
        show.grid(pd.DataFrame({"in the answers": list(proposal), "in the Q-matrix": list(proposal.values())}))
        if not kept(st.checkbox, "Yes, these match", f"skills.by position.{hash(tuple(items))}", False):
            return None
        qmatrix = align_qmatrix(given, items, by_position=True)
    st.success(
        show.plain(f"Every question has its skills: {', '.join(qmatrix.skills)}."), icon=":material/check_circle:"
    )
    if len(items) <= MOST_QUESTIONS_TICKED and st.button("Change the skills here", icon=":material/edit:"):
        fill_editor(qmatrix, "skills")
        uploads.qmatrix = None
        st.rerun()
    return qmatrix


def fill_editor(qmatrix: QMatrix, key: str) -> None:
    values = workspace().values
    values[f"{key}.names"] = "\n".join(qmatrix.skills)
    st.session_state.pop(f"{key}.names", None)
    for item, needs in zip(qmatrix.items, qmatrix.needs, strict=True):
        values[f"{key}.of.{item}"] = np.array(qmatrix.skills)[needs].tolist()


def editor(items: Sequence[str], key: str) -> QMatrix | None:
    """Name the skills, then tick them beside each question. Returns None until every question has one."""
    if len(items) > MOST_QUESTIONS_TICKED:
        st.info("With so many questions it is quicker to fill in a table.")
        show.download_table("Q-matrix to fill in", "qmatrix", lambda: templates.qmatrix(items))
        return None
    typed = kept(
        st.text_area,
        "Name the skills that this quiz tests, one on each line",
        f"{key}.names",
        "",
        placeholder="Simplify\nFind a common denominator",
    )
    skills = list(dict.fromkeys(filter(None, (" ".join(line.split()) for line in typed.splitlines()))))
    limits.refuse_above(limits.MAX_SKILLS, len(skills), "skills", "Merge related skills.")
    if not skills:
        return None
    st.caption("Tick every skill that a student needs to get the question right.")
    question_share = min(0.4, 0.05 + max(map(len, items)) / 100)
    ticks = [_ticks(item, skills, f"{key}.of.{item}", question_share) for item in items]
    if untagged := sum(not ticked for ticked in ticks):
        st.info(f"Questions still without a skill: {untagged} of {len(items)}.")
        return None
    qmatrix = QMatrix(tuple(items), tuple(skills), np.array([np.isin(skills, ticked) for ticked in ticks]))
    show.download_table("Save these skills for next time", "qmatrix", qmatrix.to_frame, type="tertiary")
    return qmatrix


def _ticks(item: str, skills: list[str], key: str, question_share: float) -> list[str]:
    question, ticks = st.columns([question_share, 1 - question_share], vertical_alignment="center")
    question.text(item)
    st.session_state[key] = [
        skill for skill in st.session_state.get(key, workspace().values.get(key, [])) if skill in skills
    ]
    options = {"selection_mode": "multi", "format_func": show.plain, "label_visibility": "collapsed"}
    return kept(ticks.pills, f"Skills for {show.plain(item)}", key, [], skills, **options)
