"""Choosing the priors, with their densities drawn as the controls move."""

import streamlit as st

from cdm_app import show
from cdm_app.panels import prior_expectations, prior_items, prior_shares
from cdm_app.state import forget_values, kept, workspace
from cdm_core.choices import PRIORS
from cdm_core.data import Source
from cdm_core.datasets import Dataset
from cdm_core.models.priors import PRESETS, Prior, parse_prior
from cdm_core.models.spec import ModelSpec
from cdm_core.reports.files import json_bytes


def start_from(prior: Prior | None) -> None:
    """Sets every control to this prior; with None, to the chosen preset."""
    forget_values("prior.")
    workspace().values["prior.base"] = prior


def panel(dataset: Dataset, spec: ModelSpec) -> Prior:
    preset = "pooled"
    if spec.has_ladders:
        preset = kept(
            st.radio,
            "Start from",
            "preset",
            preset,
            list(PRIORS),
            horizontal=True,
            on_change=start_from,
            args=(None,),
            format_func=lambda name: PRIORS[name].label,
        )
        st.caption(PRIORS[preset].meaning)
    base = workspace().values.get("prior.base") or PRESETS[preset]
    changes = prior_items.ladders(base, spec, dataset) if spec.has_ladders else prior_items.class_items(base, spec)
    expectations = st.container()  # close to the controls that move it most
    prior, shares = prior_shares.panel(base.changed(**{"effects": None, "items": ()} | changes), spec, dataset)
    with expectations, show.explaining():
        prior_expectations.panel(dataset, spec.changed(prior=prior), shares)
    with st.container(horizontal=True):
        st.button("Back to the preset", on_click=start_from, args=(None,), type="tertiary", icon=":material/undo:")
        show.download(
            "Save this prior", "prior.json", lambda: json_bytes(prior.model_dump(mode="json")), type="tertiary"
        )
        with st.popover("Load a prior", type="tertiary", icon=":material/upload:"):
            show.receive_files("A prior file (.json)", "prior", _load)
    return prior


def _load(sources: list[Source]) -> None:
    start_from(parse_prior(sources[0].content, sources[0].name))
