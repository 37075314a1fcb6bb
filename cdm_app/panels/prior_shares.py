"""The prior of the profile or class shares, with its density."""

from typing import Any

import pandas as pd
import streamlit as st

from cdm_app import show
from cdm_app.panels.prior_controls import beta, steps
from cdm_app.state import kept, remember
from cdm_core.analysis.prior_shapes import share_densities, share_draws
from cdm_core.arrays import Floats
from cdm_core.datasets import Dataset
from cdm_core.lab.predictive import model_of
from cdm_core.models.priors import Beta, Prior
from cdm_core.models.spec import ModelSpec
from cdm_core.plots.settings import densities

_CONCENTRATIONS = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 50]


def panel(prior: Prior, spec: ModelSpec, dataset: Dataset) -> tuple[Prior, Floats]:
    """The prior as these controls leave it, and profile shares drawn from it."""
    controls, picture = st.columns(2, gap="medium")
    with controls:
        prior = prior.changed(**_share_controls(prior, spec))
    spec = spec.changed(prior=prior.changed(guess=Beta(), slip=Beta(), items=(), effects=None))

    def drawn() -> tuple[Floats, pd.DataFrame]:
        model = model_of(dataset, spec)
        shares = share_draws(model)
        return shares, share_densities(model, shares)

    shares, curves = remember("share prior", (dataset, spec), drawn)
    with picture:
        show.chart(
            densities(curves, "Share of students with a skill" if spec.is_diagnostic else "Share of a class", 220),
            "share prior",
        )
    return prior, shares


def _share_controls(base: Prior, spec: ModelSpec) -> dict[str, Any]:
    given = base.concentration if isinstance(base.concentration, tuple) else (base.concentration,)
    changes: dict[str, Any] = {"concentration": given[0]}
    if spec.structure == "independent":
        return changes | {"skill_rate": beta("Each skill's rate", "rate", base.skill_rate)}
    if spec.structure == "higher-order":
        doubt = steps("Doubt about the class's level (sd)", "level", base.ability.level_sd, [0.25, 0.5, 1, 1.5, 2, 3])
        return changes | {"ability": base.ability.changed(level_sd=doubt)}
    if spec.is_diagnostic:
        changes["learn_level"] = kept(
            st.toggle,
            "Learn the class's level",
            "prior.learn level",
            base.learn_level,
            help="Off, the prior is a plain Dirichlet, which pulls every skill towards 50% in a small class.",
        )
    elif not spec.has_exchangeable_classes and kept(
        st.toggle, "A concentration for each class", "prior.each", len(given) > 1
    ):
        each = [
            steps(f"Concentration of {show.plain(name)}", f"concentration.{n}", given[n % len(given)], _CONCENTRATIONS)
            for n, name in enumerate(spec.class_names)
        ]
        return {"concentration": tuple(each)}
    return changes | {"concentration": steps("Dirichlet concentration", "concentration", given[0], _CONCENTRATIONS)}
