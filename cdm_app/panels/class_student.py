"""One student's verdicts, with the evidence."""

import numpy as np
import pandas as pd
import streamlit as st

from cdm_app import show
from cdm_app.state import remember
from cdm_core.analysis.verdicts import SIGNS, VERDICTS
from cdm_core.reports.student_pages import student_pages
from cdm_core.teaching.evidence import evidence
from cdm_core.teaching.follow_up import follow_ups
from cdm_core.teaching.view import ClassView, question_labels

_MOST_LISTED = 3000


def panel(view: ClassView) -> None:
    student = _choose(view)
    if student is None:
        st.info("No student matches.")
        return
    asks = remember("follow-ups", view, lambda: follow_ups(view))
    own_asks = dict(asks.loc[asks.index == student, ["skill", "ask"]].to_numpy())
    for _, skill, verdict, summary, why, right, wrong in evidence(view, [student]).to_numpy():
        with st.container(border=True):
            heading, story = st.columns([1, 3])
            heading.markdown(f"**{show.plain(skill)}**  \n{SIGNS[VERDICTS.index(verdict)]} {verdict}")
            parts = {"Right": right, "Wrong": wrong, "Ask next": own_asks.get(skill)}
            details = " ".join(f"{label}: {text}." for label, text in parts.items() if text)
            story.markdown(f"{show.plain(f'{summary} {why}')}  \n{show.plain(details)}")
    with st.expander("Every answer"):
        qmatrix = view.qmatrix
        answers = {
            "Number": question_labels(qmatrix),
            "Question": qmatrix.items,
            "Answer": np.array(["✗ Wrong", "✓ Right", "– None"])[view.answers[student]],
            "Needs": [", ".join(np.array(qmatrix.skills)[needs]) for needs in qmatrix.needs],
        }
        show.grid(pd.DataFrame(answers).iloc[:, int(answers["Number"] == qmatrix.items) :])
    show.download("This student's page", "student_page.html", lambda: student_pages(view, [student]), type="tertiary")


def _choose(view: ClassView) -> int | None:
    names = pd.Series(view.names)
    key = f"student {view.hide_names} {view.cohort}"  # a name chosen or typed earlier must not outlast the switch
    with st.container(horizontal=True):
        if len(names) > _MOST_LISTED:
            search = st.text_input("Find a student", key=f"find {key}", width=260).strip()
            names = names[names.str.contains(search, case=False, regex=False)].head(_MOST_LISTED)
        return st.selectbox("Student", names.index, format_func=lambda row: view.names[row], key=key, width=360)
