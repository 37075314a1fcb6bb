"""The same answers under other priors: fits side by side, and a sweep along one setting."""

import pandas as pd
import streamlit as st

from cdm_app import fits, routes, show
from cdm_app.panels.prior_influence import one_kind
from cdm_app.panels.study_runs import run_button
from cdm_app.state import kept, remember, workspace
from cdm_core.analysis.results import Results
from cdm_core.analysis.robustness import alternative_priors
from cdm_core.analysis.verdicts import USUAL
from cdm_core.data.text import counted
from cdm_core.errors import InputError
from cdm_core.lab.comparison import can_compare, compare_priors, fit_label
from cdm_core.lab.sweep import Sweep, dials
from cdm_core.models.priors import PRESETS
from cdm_core.plots import lab

_RULE = f"A verdict needs a probability of at least {USUAL.upper:.0%} or at most {USUAL.lower:.0%}."


def _refit(results: Results) -> None:
    fit = results.fit
    priors = (PRESETS if fit.spec.has_ladders else {}) | alternative_priors(fit.spec)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Another prior", [name for name in priors if priors[name] != fit.spec.prior], width=240)
        if st.button("Fit with this prior", icon=":material/play_arrow:"):
            fits.start(results.dataset, fit.spec.changed(prior=priors[name]), seed=fit.seed)
        st.page_link(routes.MODEL, label="Or set your own", icon=":material/tune:")


def _changes(changes: pd.DataFrame, name: str) -> None:
    if len(changes):
        shown = changes if changes["id"].any() else changes.drop(columns="id")
        show.table(shown, name, decimals=2)
        st.caption(f"{_RULE} A borderline change is small enough to come from the sampler's randomness.")


def side_by_side(results: Results) -> None:
    _refit(results)
    alike = [other for other in workspace().fits if other.converged and can_compare(results, other)]
    if len(alike) < 2:
        st.info("Fit the same answers with another prior, and the fits appear here side by side.")
        return
    by_label = {fit_label(other, workspace().fits): other for other in alike}
    first, rest = st.columns([1, 2])
    baseline = first.selectbox("Baseline", list(by_label))
    others = [label for label in by_label if label != baseline]
    labels = [baseline, *rest.multiselect("Compared with", others, others)]
    if len(labels) < 2:
        st.info("Choose a fit to compare with the baseline.")
        return
    chosen = [by_label[label] for label in labels]
    st.caption("  \n".join(show.plain(f"{label.partition(' ')[0]} {by_label[label].settings}") for label in labels))
    comparison = remember("prior comparison", (chosen, labels), lambda: compare_priors(chosen, labels))

    st.subheader("Who changes verdict", anchor=False)
    for label, changed, students in comparison.verdict_counts[["fit", "changed", "students"]][1:].to_numpy():
        outcome = f"changes {counted(changed, 'verdict')}, for {counted(students, 'student')}"
        st.markdown(f"**{show.plain(label)}** {outcome if changed else 'changes no verdict'}.")
    _changes(comparison.changes, "verdict_changes")
    show.table(comparison.verdict_counts, "verdict_counts")
    st.subheader("How the estimates move", anchor=False)
    kind, estimates = one_kind(comparison.estimates, "compared kind")
    show.chart(lab.side_by_side(estimates, f"{kind.capitalize()}, with 95% interval"), "side by side")
    show.download_table("estimates.csv", "estimates", lambda: comparison.estimates, type="tertiary")


def sweep(results: Results) -> None:
    choices = dials(results.fit.spec)
    st.caption("Refits these answers at several values of one setting, with the rest of the prior as it is.")
    if results.fit.spec.prior.items:
        st.info("Questions with their own prior keep it throughout the sweep.")
    first, second = st.columns(2)
    names = list(choices)
    name = kept(first.selectbox, "Setting", f"sweep {names}", names[0], names, format_func=lambda n: choices[n].label)
    dial = choices[name]
    typed = kept(second.text_input, "Values", f"sweep values {name}", " ".join(f"{value:g}" for value in dial.values))
    try:
        values = tuple(float(word.strip(",;")) for word in typed.split())
    except ValueError:
        raise InputError("Give the values as numbers with spaces between them, such as 0.1 0.2 0.3.") from None
    plan = remember("sweep", (results, name, values), lambda: Sweep.of(results, name, values))
    if not (finished := run_button("sweep", plan)):
        return
    for value in plan.unconverged(finished):
        st.warning(f"The fit at {value:g} did not converge, and is left out.")
    found = remember("swept", (plan, list(finished)), lambda: plan.tables(finished, results))
    kind, estimates = one_kind(found.estimates, "swept kind", paged=False)
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(lab.swept_estimates(estimates, dial.label, kind, dial.is_logarithmic), "swept estimates")
        show.download_table("Estimates", "swept_estimates", lambda: found.estimates, type="tertiary")
    with right:
        show.chart(lab.swept_verdicts(found.verdict_counts, dial.label, dial.is_logarithmic), "swept verdicts")
        show.download_table("Verdict counts", "swept_verdicts", lambda: found.verdict_counts, type="tertiary")
    st.write(
        "**Verdicts that differ from this fit's**" if len(found.changes) else "No verdict changes along the sweep."
    )
    _changes(found.changes, "swept_changes")
