"""Whom the class results show, and how."""

from functools import partial

import streamlit as st

from cdm_app import tasks
from cdm_app.server import server
from cdm_app.state import kept, remember, workspace
from cdm_core.analysis.results import Results
from cdm_core.analysis.verdicts import Thresholds
from cdm_core.data.text import counted
from cdm_core.teaching.double_check import double_check
from cdm_core.teaching.view import ClassView, cohorts

_TASK = "close calls"
_SMALL_CLASS, _FEW_SKILLS = 200, 8


def view_of(results: Results) -> ClassView:
    cohort = None
    with st.container(horizontal=True, vertical_alignment="center"):
        if labels := cohorts(results):
            options = {"placeholder": "All classes", "index": None, "label_visibility": "collapsed", "width": 260}
            cohort = kept(st.selectbox, "Class", f"class.cohort {hash(tuple(labels))}", None, labels, **options)
        hidden = kept(
            st.toggle, "Hide names", "class.hide", False, on_change=_clear_searches, help="For the projector."
        )
        with st.popover("How sure is sure?", icon=":material/tune:", type="tertiary"):
            upper = kept(
                st.slider, "“Has it” from this many chances in 10", "class.upper", 8.0, 5.5, 9.5, step=0.5, format="%g"
            )
            lower = kept(
                st.slider,
                "“Not yet” up to this many chances in 10",
                "class.lower",
                2.0,
                0.5,
                4.5,
                step=0.5,
                format="%g",
            )
    task = workspace().tasks.get(_TASK)
    alternatives = task.job.result if task and task.inputs is results else None
    settings = (results, Thresholds(lower / 10, upper / 10), cohort, hidden)
    return remember("class view", (settings, alternatives is None), lambda: ClassView(*settings, alternatives))


def _clear_searches() -> None:
    st.session_state["heatmap search"] = ""  # it may hold a name


def close_calls(view: ClassView) -> None:
    """Call this last: it may start the check and rerun, and the results must be on the page by then."""
    fit, running = view.results.fit, workspace().tasks
    if fit.method == "ml":  # it has no prior to vary
        return
    if view.alternatives:
        count = int(view.fragile.sum())
        st.caption(
            f"Double-checked under other reasonable assumptions: {counted(count, 'close call')}, marked with \\*."
            if count
            else "Double-checked under other reasonable assumptions: every “Has it” and “Not yet” stands."
        )
        return
    task = running.get(_TASK)
    tried = task is not None and task.inputs is view.results
    if task and tried and task.job.is_active:
        return
    if task and tried and task.job.state != "cancelled":
        st.caption("The double check could not be finished, so close calls are not marked.")
    is_quick = len(fit.responses.students) <= _SMALL_CLASS and len(view.qmatrix.skills) <= _FEW_SKILLS
    about = "Works the results out again under other reasonable assumptions, and marks the verdicts that change."
    if (is_quick and not tried and server().runner.is_idle) or st.button("Double-check the verdicts", help=about):
        tasks.start(_TASK, "Your results are ready", partial(double_check, view.results), view.results)
