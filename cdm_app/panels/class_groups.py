"""The class as a whole: the overview, the groups and the heatmap."""

import numpy as np
import streamlit as st

from cdm_app import show
from cdm_app.panels import heatmap
from cdm_app.state import remember
from cdm_core.analysis.verdicts import FRAGILE, GROUPS, NOT_ASSESSED, SIGNS, VERDICTS
from cdm_core.plots import teaching
from cdm_core.teaching.follow_up import follow_ups
from cdm_core.teaching.view import ClassView, name_list

_MOST_NAMES = 60


def overview(view: ClassView) -> None:
    show.chart(teaching.overview(view.overview), "overview")
    st.caption(f"The weakest skill is at the top. {view.thresholds}")


def groups(view: ClassView) -> None:
    if view.fragile.any():
        st.caption(f"\\* {FRAGILE}")
    for skill, name in zip(view.overview.index, view.overview.skill, strict=True):
        with st.container(border=True):
            st.subheader(show.plain(name), anchor=False)
            for verdict, column in enumerate(st.columns(NOT_ASSESSED)):
                members = view.members(skill, verdict)
                column.markdown(f"**{SIGNS[verdict]} {GROUPS[verdict]} ({len(members):,})**  \n{_names(members)}")
            if unseen := view.members(skill, NOT_ASSESSED):
                st.caption(f"{GROUPS[NOT_ASSESSED]}: {_names(unseen)}")
    st.markdown(f"**Ready to move on in every skill:** {_names(view.ready_in_everything)}")
    show.download_table("These groups as a table", "groups", view.groups, type="tertiary")


def _names(names: list[str]) -> str:
    return show.plain(name_list(names, _MOST_NAMES))


def one_more_question(view: ClassView) -> None:
    asks = remember("follow-ups", view, lambda: follow_ups(view))
    if asks.empty:
        st.success("No verdict is unclear.", icon=":material/check_circle:")
        return
    st.write("For each student with an unclear verdict, the one question whose answer would tell you most.")
    first = asks[~asks.index.duplicated()].drop(columns="bits")
    show.table(first.set_axis(["Student", "To check", "Ask"], axis=1), "follow_up")


def everyone(view: ClassView) -> None:
    st.caption(
        "Blue is has it and orange is not yet. The paler the cell, the less sure. The scale is a chance, not a mark."
    )
    words = np.array([f"{sign} {verdict}" for sign, verdict in zip(SIGNS, VERDICTS, strict=True)])
    heatmap.panel(view.probability_table(), in_words=lambda chances: words[view.thresholds.verdicts(chances)])
