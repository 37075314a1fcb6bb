"""The priors of the items, with their densities."""

from typing import Any

import streamlit as st

from cdm_app import show
from cdm_app.panels import prior_beliefs
from cdm_app.panels.prior_controls import SHAPES, beta, steps
from cdm_app.state import kept, remember
from cdm_core.analysis.prior_shapes import beta_densities, normal_densities
from cdm_core.datasets import Dataset
from cdm_core.lab.beliefs import in_words
from cdm_core.models.guess_slip import GuessSlipPrior
from cdm_core.models.priors import Beta, EffectPriors, Normal, PooledBeta, Prior
from cdm_core.models.spec import ModelSpec
from cdm_core.plots.settings import densities

_LEARNED, _PLAIN, _FIXED = "Learned from the test", "In plain terms", "Fixed Beta"


def _rate(name: str, base: Beta | PooledBeta) -> Beta | PooledBeta:
    title = name.capitalize()
    usual = _FIXED if isinstance(base, Beta) else _LEARNED
    kind = kept(st.selectbox, f"{title} prior", f"prior.{name}.kind", usual, [_LEARNED, _PLAIN, _FIXED])
    if kind == _PLAIN:
        return prior_beliefs.belief(name, f"prior.{name}.belief")
    if kind == _FIXED:
        fixed = beta(title, name, base if isinstance(base, Beta) else Beta(a=5, b=25))
        st.caption(f"That is: {in_words(fixed)}.")
        return fixed
    pooled = base if isinstance(base, PooledBeta) else getattr(Prior(), name)
    mode = kept(
        st.slider,
        f"Typical {name} expected",
        f"prior.{name}.mode",
        pooled.mode,
        min(0.01, pooled.mode),
        max(0.7, pooled.mode),
        step=0.01,
    )
    doubt = steps(
        "Doubt about that (sd of its logit)", f"{name}.sd", pooled.mode_sd, [0.1, 0.2, 0.4, 0.7, 0.9, 1.2, 1.5, 2]
    )
    return pooled.changed(mode=mode, mode_sd=doubt)


def ladders(base: Prior, spec: ModelSpec, dataset: Dataset) -> dict[str, Any]:
    if spec.model in ("additive", "lcdm") and kept(
        st.toggle,
        "Put the priors on the effects instead of on guesses and slips",
        "prior.on effects",
        bool(base.effects),
    ):
        return {"effects": _effects(base.effects or EffectPriors())}
    if not spec.is_diagnostic:
        st.caption("Here a guess is a positive answer at the first stage, and a slip a negative one at the last.")
    columns = st.columns([1, 1, 2], gap="medium")
    rates: dict[str, Any] = {}
    for column, name in zip(columns, ("guess", "slip"), strict=False):
        with column:
            rates[name] = _rate(name, getattr(base, name))
    items = dataset.responses.items
    rates["items"] = prior_beliefs.single_items(items)
    prior = base.changed(**rates)
    with columns[2]:
        curves = remember("item prior", (prior, items), lambda: GuessSlipPrior(prior, items).densities())
        show.chart(densities(curves, "Probability, given that guess < 1 − slip"), "item prior")
        if prior.items:
            st.caption(f"Own priors take the place of these on {len(prior.items)} of {len(items)} questions.")
    return rates


def _effects(base: EffectPriors) -> EffectPriors:
    titles = {"intercept": "Intercepts", "log_main": "Logs of main effects", "interaction": "Interactions"}
    normals = {}
    for column, (name, normal) in zip(st.columns(3), base, strict=True):
        mean = kept(
            column.number_input,
            f"{titles[name]}: mean",
            f"prior.{name}.mean",
            float(normal.mean),
            -20.0,
            20.0,
            step=0.5,
        )
        sd = kept(
            column.number_input, f"{titles[name]}: sd", f"prior.{name}.sd", float(normal.sd), 0.01, 100.0, step=0.5
        )
        normals[name] = Normal(mean=mean, sd=sd)
    show.chart(
        densities(normal_densities({titles[name]: normals[name] for name in titles}), "Log-odds"), "effect prior"
    )
    return EffectPriors(**normals)


def class_items(base: Prior, spec: ModelSpec) -> dict[str, Any]:
    first, second, picture = st.columns([1, 1, 2], gap="medium")
    changes: dict[str, Any]
    if spec.groups:
        with first:
            own = beta("Probability in its own class", "own", base.own_class)
        with second:
            other = beta("Fraction of that elsewhere", "other", base.other_classes)
        changes, curves = ({"own_class": own, "other_classes": other}, {"own class": own, "fraction elsewhere": other})
    else:
        with first:
            weight = steps("Concentration on each answer", "answers", base.answer_concentration, SHAPES)
        changes, curves = {"answer_concentration": weight}, {"one of two answers": Beta(a=weight, b=weight)}
    with picture:
        show.chart(densities(beta_densities(curves), "Probability"), "item prior")
    return changes
