"""Choosing what a simulation study varies."""

from itertools import pairwise
from typing import Any

import streamlit as st

from cdm_app import show
from cdm_app.state import kept, remember, workspace
from cdm_core import limits
from cdm_core.choices import DIAGNOSTIC_MODELS, MODELS, STRUCTURES, WITHOUT_LADDERS
from cdm_core.errors import InputError
from cdm_core.lab.study import QUALITIES, Study
from cdm_core.models.priors import PRESETS, Prior, preset_name

_STUDENTS = [5, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000]
_QUESTIONS = [4, 6, 8, 10, 12, 16, 20, 24, 32, 40, 60]


def _several(label: str, name: str, default: list[Any], choices: list[Any], **options: Any) -> list[Any]:
    # The choices are in the key because they change with the model, the quiz and the fits at hand.
    chosen = kept(st.multiselect, label, f"study.{name} {choices}", default, choices, **options)
    if not chosen:
        raise InputError(f"Choose at least one under “{label}”.")
    return chosen


def _priors(model: str) -> dict[str, Prior | None]:
    """The presets, no prior at all, and the prior of the fit on show if that is the user's own."""
    priors: dict[str, Prior | None] = {"flat": Prior()} if model in WITHOUT_LADDERS else dict(PRESETS)
    if (results := workspace().results) and preset_name(own := results.fit.spec.prior) == "custom":
        priors["my last fit's"] = own.changed(items=())  # simulated questions are not the user's
    return priors | {"maximum likelihood": None}


def _design() -> dict[str, Any]:
    dataset = workspace().dataset
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = kept(st.selectbox, "Model", "study.model", "dina", list(MODELS), format_func=lambda n: MODELS[n].label)
        if model not in DIAGNOSTIC_MODELS:
            return {
                "model": model,
                "traits": kept(st.number_input, "Classes", "study.classes", 3, 2, limits.MAX_CLASSES),
            }
        structures = {name: choice.label for name, choice in STRUCTURES.items()} | {"hierarchy": "Each needs the last"}
        structure = kept(
            st.selectbox,
            "How the skills go together",
            "study.structure",
            "free",
            list(structures),
            format_func=structures.get,
        )
        quiz = dataset and dataset.qmatrix
        if not (quiz and kept(st.toggle, "Use my quiz", "study.own quiz", False)):
            quiz = None
        traits = len(quiz.skills) if quiz else kept(st.number_input, "Skills", "study.skills", 4, 1, limits.MAX_SKILLS)
        mastery = kept(st.number_input, "Share with each skill", "study.mastery", 0.5, 0.05, 0.95, step=0.05)
    if quiz and dataset:
        st.caption(show.plain(f"The questions of {dataset} are cut off, or repeated, to reach each number."))
    skills = quiz.skills if quiz else [f"Skill {number + 1}" for number in range(traits)]
    chain = tuple(pairwise(skills)) if structure == "hierarchy" else ()
    return {
        "model": model,
        "structure": structure,
        "hierarchy": chain,
        "traits": traits,
        "quiz": quiz,
        "mastery": mastery,
    }


def panel() -> Study:
    design = _design()
    length, priors = len(design["quiz"].items) if design.get("quiz") else 12, _priors(design["model"])
    left, right = st.columns(2)
    with left:
        students = _several("Class sizes", "students", [15, 30, 100], _STUDENTS)
        meanings = "\n".join(f"- {name}: {quality}" for name, quality in QUALITIES.items())
        qualities = _several("Kinds of question", "quality", ["four-option"], list(QUALITIES), help=meanings)
    with right:
        lengths = sorted({*_QUESTIONS, length, 2 * length})
        questions = _several("Numbers of questions", "questions", [length, 2 * length], lengths)
        chosen = _several("Priors", "priors", list(priors)[:1], list(priors))
    with st.container(horizontal=True):
        replications = kept(st.number_input, "Simulated classes for each", "study.replications", 5, 1, 1000, width=220)
        seed = kept(st.number_input, "Random seed", "study.seed", 1, 0, width=140)
    settings: dict[str, Any] = design | {
        "students": students,
        "questions": questions,
        "qualities": {name: QUALITIES[name] for name in qualities},
        "priors": {name: priors[name] for name in chosen},
        "replications": replications,
        "seed": seed,
    }
    return remember("study", settings, lambda: Study(**settings))
