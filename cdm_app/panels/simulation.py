"""Simulating answers whose truth is known."""

from dataclasses import replace

import streamlit as st

from cdm_app.state import kept, offer_dataset, remember
from cdm_core import limits
from cdm_core.choices import DIAGNOSTIC_MODELS, MODELS
from cdm_core.datasets import Dataset
from cdm_core.models import designs
from cdm_core.models.simulate import Design, simulate
from cdm_core.models.spec import ModelSpec

_CASE_STUDY, _OWN = "The case study's design", "My own design"
_DEPENDENCE = {
    "independent": "Independent",
    "higher-order": "Driven by one ability",
    "hierarchy": "Each needs the last",
}


def panel() -> None:
    use_preset = (
        kept(st.radio, "Design", "simulate.design", _CASE_STUDY, [_CASE_STUDY, _OWN], horizontal=True) == _CASE_STUDY
    )
    with st.container(horizontal=True):
        students = kept(st.number_input, "Students", "simulate.students", 500, 1, limits.MAX_STUDENTS, step=50)
        missing = kept(st.number_input, "Answers missing, %", "simulate.missing", 0, 0, 90, step=5)
        seed = kept(st.number_input, "Random seed", "simulate.seed", 1, 0)
    if use_preset:
        st.caption("20 questions and 5 independent skills, with the guesses and slips of Stan's DINA case study.")
    design = designs.case_study_design() if use_preset else _own_design(seed)
    design = replace(design, students=students, missing=missing / 100)
    inputs = (repr(vars(design)), design.qmatrix and design.qmatrix.needs.tobytes(), seed)
    offer_dataset(remember("simulated", inputs, lambda: Dataset.simulated(simulate(design, seed))))


def _own_design(seed: int) -> Design:
    with st.container(horizontal=True):
        model = kept(
            st.selectbox, "Model", "simulate.model", "dina", list(MODELS), format_func=lambda name: MODELS[name].label
        )
        items = kept(st.number_input, "Questions", "simulate.items", 16, 2, limits.MAX_ITEMS)
        if model in DIAGNOSTIC_MODELS:
            design = _diagnostic_design(model, items)
        else:
            classes = kept(st.number_input, "Classes", "simulate.classes", 3, 2, limits.MAX_CLASSES)
            categories = (
                kept(st.number_input, "Answers per item", "simulate.categories", 2, 2, 9) if model == "lca" else 2
            )
            design = designs.class_design(model, classes, items, categories)
    with st.container(horizontal=True, gap="large"):
        guess = kept(st.slider, "Guesses lie between", "simulate.guess", (0.05, 0.3), 0.01, 0.6)
        slip = kept(st.slider, "Slips lie between", "simulate.slip", (0.05, 0.2), 0.01, 0.39)
        if design.qmatrix:
            design = replace(
                design, skill_rates=kept(st.slider, "Share with each skill", "simulate.rate", 0.5, 0.05, 0.95)
            )
    return designs.with_random_items(design, guess, slip, seed)


def _diagnostic_design(model: str, items: int) -> Design:
    qmatrix = designs.balanced_qmatrix(
        kept(st.number_input, "Skills", "simulate.skills", 4, 1, limits.MAX_SKILLS), items
    )
    structure = kept(
        st.selectbox, "Skills are", "simulate.structure", "higher-order", list(_DEPENDENCE), format_func=_DEPENDENCE.get
    )
    chain = tuple(zip(qmatrix.skills, qmatrix.skills[1:], strict=False)) if structure == "hierarchy" else ()
    return Design(ModelSpec(model=model, structure=structure, hierarchy=chain), 1, qmatrix)
