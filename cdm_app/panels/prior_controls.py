"""The sliders that the prior's controls are made of."""

import streamlit as st

from cdm_app.state import kept
from cdm_core.models.priors import Beta

SHAPES = [0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100, 200]


def steps(label: str, key: str, value: float, offered: list[float]) -> float:
    return kept(st.select_slider, label, f"prior.{key}", value, sorted({*offered, value}), format_func="{:g}".format)


def beta(name: str, key: str, base: Beta) -> Beta:
    return Beta(a=steps(f"{name}: a", f"{key}.a", base.a, SHAPES), b=steps(f"{name}: b", f"{key}.b", base.b, SHAPES))
