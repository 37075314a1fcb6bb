"""The panels of the model results page."""

from functools import partial

import pandas as pd
import streamlit as st

from cdm_app import fits, show, tasks
from cdm_app.panels import heatmap
from cdm_app.state import remember
from cdm_core.analysis.estimates import level_table
from cdm_core.analysis.health import traces
from cdm_core.analysis.recovery import against_ml
from cdm_core.analysis.results import Results
from cdm_core.engine.fit import prepare
from cdm_core.engine.planning import plan
from cdm_core.plots import comparisons, items, people, settings
from cdm_core.reports.files import SUMMARY, json_bytes, table_files, zip_bytes
from cdm_core.reports.saved import SUFFIX, saved_bytes

_MOST_TRACES_OFFERED = 500


def mastery(results: Results) -> None:
    spec = results.fit.spec
    if spec.is_diagnostic:
        st.caption("The probability that each student has each skill. It is not a percentage of right answers.")
    elif spec.model == "mixed-membership":
        st.caption("Each person's membership share in each class. It is a blend, not a probability of belonging.")
    else:
        st.caption("The probability that each person is in each class.")
    heatmap.panel(results.students, spec.is_diagnostic)
    with st.container(horizontal=True):
        show.download_table("students.csv", "students", lambda: results.students, type="tertiary")
        show.download_table("profiles.csv", "profiles", lambda: results.profiles, type="tertiary")
        if spec.is_diagnostic:
            show.download_table(
                "Every profile's probability", "profile_probabilities", results.profile_probabilities, type="tertiary"
            )


def item_charts(results: Results) -> None:
    if not results.fit.spec.is_diagnostic:
        st.caption("P(answer | item, class), with 95% intervals.")
        show.chart(items.class_profiles(results.labelled_items), "class profiles")
        _name_classes(results)
    else:
        st.caption(
            "Good questions lie near the bottom left. Bars are 95% intervals; discrimination is 1 − slip − guess."
        )
        show.chart(items.slip_guess(results.items), "slip guess")
    if results.fit.spec.model in ("additive", "lcdm"):
        st.caption(
            "Above, a guess is with none of a question's skills and a slip with all. Below are the steps between."
        )
        levels = remember("levels", results, lambda: level_table(results.fit))
        show.chart(items.item_levels(levels), "item levels")
        show.download_table("levels.csv", "levels", lambda: levels, type="tertiary")
    show.table(results.items, "items")


def _name_classes(results: Results) -> None:
    with st.expander("Name the classes"), st.form("class names", border=False):
        with st.container(horizontal=True):
            names = [st.text_input(show.plain(name), name).strip() for name in results.fit.model.trait_names]
        if st.form_submit_button("Use these names"):
            with show.explaining():
                fits.keep(results.with_class_names(names), replacing=results)
                st.rerun()


def shares(results: Results) -> None:
    if not results.fit.qmatrix:
        show.chart(people.shares(results.classes, "Share of the population"), "class shares")
        show.table(results.classes, "classes")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Skill rates", anchor=False)
        show.chart(people.shares(results.skills, "Share who have the skill"), "skill rates")
        show.table(results.skills, "skills")
    with right:
        st.subheader("Profile shares", anchor=False)
        st.caption(show.plain(f"One digit per skill, in this order: {', '.join(results.fit.qmatrix.skills)}."))
        show.chart(people.shares(results.classes, "Share of students"), "profile shares")
        show.table(results.classes, "classes")


def _against_ml(results: Results) -> pd.DataFrame | None:
    """At once if that is quick, and otherwise on request."""
    fit = results.fit
    if remember("ml plan", results, lambda: plan(*prepare(fit.responses, fit.qmatrix, fit.spec), "ml")).seconds < 1:
        with st.spinner("Fitting by maximum likelihood…"):
            return results.against_ml
    table = tasks.result("against ml", results)
    if table is None and st.button("Compare with maximum likelihood"):
        tasks.start("against ml", "Fitting by maximum likelihood", partial(against_ml, fit), results)
    return table


def discrepancies(results: Results) -> None:
    truth, is_bayesian = results.against_truth, results.fit.method != "ml"
    if truth is None and not is_bayesian:
        st.info("This is the maximum-likelihood fit. Run a Bayesian fit to compare the two.")
        return
    ml = _against_ml(results) if is_bayesian else None
    table, reference = (ml, "ML estimate") if truth is None else (truth, "generating value")
    if table is None:
        return
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader(f"Against the {reference}s", anchor=False)
        if is_bayesian:
            covered = table.reference.between(table.lower, table.upper)[~table.kind.isin(comparisons.LEFT_OUT)]
            st.caption(f"{covered.sum()} of {len(covered)} intervals (95%) include zero. The others have open markers.")
        show.chart(comparisons.discrepancy(table, reference), "discrepancy")
        show.download_table("discrepancies.csv", "discrepancies", lambda: table, type="tertiary")
    with right:
        if ml is not None:
            st.subheader("Posterior means against ML", anchor=False)
            st.caption("Points leave the line where the prior matters, or where the data say little.")
            show.chart(comparisons.against_reference(ml, "ML estimate"), "against ml")
            show.download_table("against\\_ml.csv", "against_ml", lambda: ml, type="tertiary")
        if (found := results.classification) is not None:
            st.subheader("Mean probability by true group", anchor=False)
            by_group = found.rename(columns={"mean_if_has": "truly has it", "mean_if_lacks": "truly lacks it"})
            show.table(by_group.iloc[:, :3], "mean_by_true_group", decimals=2)
            st.subheader("Sensitivity and specificity", anchor=False)
            st.caption("Counting a probability above 0.5 as having it.")
            show.table(found[["skill", "sensitivity", "specificity"]], "sensitivity_specificity", decimals=2)


def convergence(results: Results) -> None:
    table = results.diagnostics
    if table is None:
        st.info("Only a NUTS fit has runs to trace.")
        return
    st.caption("Well-mixed runs overlap like a band of noise. The parameters with the largest R-hat come first.")
    worst = table.sort_values("rhat", ascending=False)
    offered = list(dict.fromkeys(worst.parameter[:_MOST_TRACES_OFFERED]))
    if chosen := st.multiselect("Trace plots", offered, offered[:2], max_selections=6):
        draws = remember("traces", (results, chosen), lambda: traces(results.fit, chosen))
        for number, (_, one) in enumerate(draws.groupby("parameter", sort=False)):
            show.chart(settings.trace(one), f"trace {number}")
    show.table(worst, "diagnostics")


def downloads(results: Results) -> None:
    def archive() -> bytes:
        return zip_bytes(table_files(results.tables()) | {SUMMARY: json_bytes(results.summary)})

    with st.container(horizontal=True):
        show.download("All tables (ZIP)", "results.zip", archive)
        show.download("Save the analysis", f"analysis{SUFFIX}", lambda: saved_bytes(results), icon=":material/save:")
