"""What the prior did to one fit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cdm_app import routes, show, tasks
from cdm_app.panels import prior_beliefs
from cdm_app.panels.prior_form import start_from
from cdm_app.state import kept, workspace
from cdm_core.analysis.results import Results
from cdm_core.lab import sensitivity
from cdm_core.lab.beliefs import carry_forward, item_prior_table
from cdm_core.lab.influence import Influence, prior_influence
from cdm_core.lab.overlay import bayesian_fit
from cdm_core.plots import lab
from cdm_core.reports.files import json_bytes

_TASK = "prior influence"
_ROWS_AT_ONCE = 30


def one_kind(table: pd.DataFrame, key: str, paged: bool = True) -> tuple[str, pd.DataFrame]:
    """Lets the user choose a kind of parameter, and which of them if there are many."""
    kinds = sorted(table.kind.unique(), key=lambda kind: kind not in ("guess", "slip"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = kept(st.radio, "Parameters", f"{key} {kinds}", kinds[0], kinds, horizontal=True)
        table = table[table.kind == kind]
        names = table["name"].unique()
        if not paged or len(names) <= _ROWS_AT_ONCE:
            return kind, table
        first = st.selectbox(
            "Show",
            range(0, len(names), _ROWS_AT_ONCE),
            format_func=lambda first: f"{first + 1} to {min(first + _ROWS_AT_ONCE, len(names))}",
            width=160,
        )
    return kind, table[table["name"].isin(names[first : first + _ROWS_AT_ONCE])]


def examined(results: Results, panel: Callable[[Influence], Any]) -> None:
    """Shows the panel once the fit has been examined, which starts by itself."""
    bayesian_fit(results)
    task = workspace().tasks.get(_TASK)
    if found := tasks.result(_TASK, results):
        panel(found)
    elif task is None or task.inputs is not results or (not task.job.is_active and st.button("Examine the prior")):
        tasks.start(_TASK, "Examining the prior", partial(prior_influence, results), results)


def conflict(found: Influence) -> None:
    test = found.conflict
    if test.found:
        st.warning(show.plain(test.message), icon=":material/warning:")
        st.write("Under **Compare fits**, fit another prior and see whose verdicts change.")
    else:
        st.success(show.plain(test.message), icon=":material/check_circle:")
    st.caption(
        "The class is ranked among classes simulated from the prior. Lower and upper enclose 95% of those. "
        "The p-value above allows for looking at six features, so a true prior is rejected at most 1 time in 20."
    )
    show.table(test.features, "conflict")


def overlay(found: Influence) -> None:
    st.caption("Where the two curves look alike, the answers said little and the estimate is mostly the prior's.")
    kind, curves = one_kind(found.overlay.densities, "overlay kind")
    show.chart(lab.overlay(curves, kind.capitalize()), "overlay")
    st.caption("Learned is the share of the prior's variance that the answers removed.")
    show.table(found.overlay.summary, "prior_and_posterior")
    show.download_table("densities.csv", "densities", lambda: found.overlay.densities, type="tertiary")


def power_scaling(found: Influence) -> None:
    table = found.power_scaling
    st.write(f"**{(table.reading != 'steady').sum()} of {len(table)}** parameters are sensitive to the prior.")
    st.caption(
        "Each point shows how far a posterior moves when the prior, or the answers, count slightly more. "
        "For a prior that is learned from the test, only its top level is scaled. In a small class many points lie "
        "above the line even when the prior is right, so this is not a test of conflict."
    )
    show.chart(lab.sensitivity(table, sensitivity.THRESHOLD), "sensitivity")
    show.table(table.sort_values("prior", ascending=False), "power_scaling")


def next_class(results: Results) -> None:
    st.write("Giving the same quiz to another class? Start from what this class taught you about the questions.")
    trust = kept(st.slider, "How much this class counts", "trust", 100, 10, 100, step=10, format="%d%%", width=360)
    prior = carry_forward(results, trust / 100)
    with st.container(horizontal=True):
        show.download("Save as a prior file", "next_class.json", lambda: json_bytes(prior.model_dump(mode="json")))
        if st.button("Put it on the Model page", icon=":material/arrow_forward:"):
            start_from(prior)
            prior_beliefs.note_origin(results.fit.responses)
            st.switch_page(routes.MODEL)
    st.caption("Load the next class's answers before you fit with it. Fitted again, these answers would count twice.")
    show.table(item_prior_table(prior), "item_priors", decimals=1)
