"""Choosing the model and its structure."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from cdm_app import show, tasks
from cdm_app.state import forget_values, kept, remember, workspace
from cdm_core import limits
from cdm_core.analysis.class_count import compare_class_counts
from cdm_core.analysis.components import principal_components
from cdm_core.choices import CLASS_MODELS, MODELS, STRUCTURES, Choice, suggested_structure
from cdm_core.data import QMatrix
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError
from cdm_core.models.priors import Prior
from cdm_core.models.profiles import prerequisite_layers
from cdm_core.models.spec import ModelSpec, Pairs
from cdm_core.plots import comparisons, items, settings


def choose(label: str, key: str, default: str, choices: Mapping[str, Choice]) -> str:
    name = kept(st.selectbox, label, key, default, list(choices), format_func=lambda name: choices[name].label)
    st.caption(choices[name].meaning)
    return name


def panel(dataset: Dataset) -> ModelSpec:
    """The model, with the default prior."""
    truth = dataset.simulation and dataset.simulation.model.spec
    usual = "dina" if dataset.qmatrix else "mixed-membership" if dataset.groups else "lca"
    left, right = st.columns(2)
    with left:
        model = choose(
            "Model", "data.model", truth.model if truth else usual, MODELS if dataset.qmatrix else CLASS_MODELS
        )
    if dataset.qmatrix and model not in CLASS_MODELS:
        with right:
            default = truth.structure if truth else suggested_structure(len(dataset.qmatrix.skills))
            structure = choose("How the skills go together", "data.structure", default, STRUCTURES)
        hierarchy = (
            _prerequisites(dataset.qmatrix, truth.hierarchy if truth else ()) if structure == "hierarchy" else ()
        )
        return ModelSpec(model=model, structure=structure, hierarchy=hierarchy)

    with right:
        suggested = len({label for _, label in dataset.groups}) or (truth and truth.classes) or 3
        classes = kept(st.number_input, "Number of classes", "data.classes", suggested, 1, limits.MAX_CLASSES)
        grouped = model == "mixed-membership" or (
            model == "lca"
            and kept(st.toggle, "Anchor the classes with item groups", "data.anchor", bool(dataset.groups))
        )
    return (
        ModelSpec(model=model, groups=_item_groups(dataset, classes))
        if grouped
        else ModelSpec(model=model, classes=classes)
    )


def _prerequisites(qmatrix: QMatrix, known: Pairs) -> Pairs:
    controls, picture = st.columns(2)
    pairs: list[tuple[str, str]] = []
    for skill in qmatrix.skills:
        others = [other for other in qmatrix.skills if other != skill]
        default = [before for before, after in known if after == skill]
        needed = kept(
            controls.multiselect, f"**{show.plain(skill)}** needs first", f"data.needs.{skill}", default, others
        )
        pairs += [(before, skill) for before in needed]
    if not pairs:
        raise InputError("Choose at least one prerequisite, or another way for the skills to go together.")
    with picture:
        show.chart(settings.prerequisites(prerequisite_layers(qmatrix.skills, tuple(pairs)), pairs), "prerequisites")
    return tuple(pairs)


def _item_groups(dataset: Dataset, classes: int) -> Pairs:
    st.subheader("Item groups", anchor=False)
    st.caption(
        "Each item is likeliest in its own class. Items that point the same way on the principal components "
        "probably belong together. Click a class in the table to change it."
    )
    found = remember("components", (dataset, classes), lambda: principal_components(dataset.responses, max(classes, 2)))
    given = dict(dataset.groups) if len({label for _, label in dataset.groups}) == classes else {}
    values, key = workspace().values, f"data.groups.{classes}"
    table = found.loadings.assign(**{"class": found.loadings["item"].map(given)}) if given else found.loadings
    table = table.assign(**{"class": values.get(key, table["class"])})
    left, right = st.columns(2)
    with left:
        fixed = [name for name in table.columns if name != "class"]
        edited = st.data_editor(table.round(3), hide_index=True, disabled=fixed, height=400)
        labels = [str(label or "").strip() for label in edited["class"].fillna("")]
        if labels != table["class"].tolist():
            values[key] = labels
            st.rerun()
        with st.container(horizontal=True):
            show.download_table("loadings.csv", "loadings", lambda: table, type="tertiary")
            st.button(
                "Undo my changes", on_click=forget_values, args=(key,), type="tertiary", disabled=key not in values
            )
    with right:
        show.chart(items.loadings(table), "loadings")
        st.caption(
            ", ".join(f"{row.component}: {row.share:.0%} of the variance" for row in found.variance.itertuples())
        )
    return tuple((item, label) for item, label in zip(table["item"], labels, strict=True) if label)


def how_many_classes(dataset: Dataset, model: str, prior: Prior, seed: int) -> None:
    st.subheader("How many classes?", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = kept(st.number_input, "Try up to", "most classes", 5, 3, limits.MAX_CLASSES, width=160)
        inputs: Any = (dataset.fingerprint, most, model, prior, seed)
        if st.button("Compare numbers of classes"):
            work = partial(compare_class_counts, dataset, most, model, prior, seed)
            tasks.start("class counts", "Comparing numbers of classes", work, inputs)
    counts = tasks.result("class counts", inputs)
    if counts is None:
        return
    st.success(f"Recommended number of classes: **{counts.recommended}**. {counts.reason}")
    measures = {
        "bic": "BIC (lower is better)",
        "elpd_loo": "LOO (higher is better)",
        "entropy": "Entropy (1: clear-cut)",
    }
    for column, (measure, title) in zip(st.columns(3), measures.items(), strict=True):
        with column:
            show.chart(comparisons.by_class_count(counts.table, measure, title, counts.recommended), measure)
    show.table(counts.table, "class_counts", decimals=2)
