"""Priors in plain terms, for all questions or for single ones."""

import numpy as np
import streamlit as st

from cdm_app import show
from cdm_app.state import kept, workspace
from cdm_core.data import Responses
from cdm_core.lab.beliefs import beta_about, item_prior_table, with_item_prior
from cdm_core.models.priors import Beta, ItemPrior, Prior

_USUAL = {"guess": ("Guessing", (25, 45)), "slip": ("Slipping", (10, 25))}
_OWN_PRIORS, _ORIGIN = "prior.items", "prior.origin"


def belief(name: str, key: str) -> Beta:
    """`name` is guess or slip."""
    word, usual = _USUAL[name]
    about, under = kept(st.slider, f"{word}: about, and surely under", key, usual, 0, 93, format="%d%%")
    under = max(under, about + 1)
    prior = beta_about(about / 100, under / 100)
    st.caption(f"{word} is about {about}%, surely under {under}%: Beta({prior.a:.1f}, {prior.b:.1f}).")
    return prior


def _all_own_priors() -> tuple[ItemPrior, ...]:
    """As set here, or else as loaded from a file or carried from an earlier class."""
    values = workspace().values
    return values.get(_OWN_PRIORS, (values.get("prior.base") or Prior()).items)


def _own_priors(items: tuple[str, ...]) -> tuple[ItemPrior, ...]:
    names = set(items)
    return tuple(own for own in _all_own_priors() if own.item in names)


def note_origin(responses: Responses) -> None:
    workspace().values[_ORIGIN] = responses.answers


def known_beforehand(responses: Responses) -> tuple[ItemPrior, ...]:
    """The questions' own priors, unless those came from these very answers, which would then count twice."""
    return (
        () if np.array_equal(workspace().values.get(_ORIGIN, ()), responses.answers) else _own_priors(responses.items)
    )


def single_items(items: tuple[str, ...]) -> tuple[ItemPrior, ...]:
    values, names = workspace().values, set(items)
    every, known = Prior(items=_all_own_priors()), Prior(items=_own_priors(items))
    if unknown := [own.item for own in every.items if own.item not in names]:
        st.warning(
            show.plain(
                f"These answers lack {len(unknown)} of the questions that have their own prior, such as "
                f"“{unknown[0]}”. Those priors are not used."
            )
        )

    def keep(prior: Prior) -> None:
        values[_OWN_PRIORS] = prior.items

    with st.expander("Priors for single questions"):
        which, rate, figures = st.columns([2, 1, 2], gap="medium")
        item = kept(which.selectbox, "Question", "data.prior item", items[0], items)
        name = kept(rate.selectbox, "Its", "own prior of", "guess", list(_USUAL))
        with figures:
            chosen = belief(name, f"own {name} belief")
        with which.container(horizontal=True):
            st.button("Set its prior", on_click=keep, args=(with_item_prior(every, item, **{name: chosen}),))
            removed = with_item_prior(every, item, **{name: None})
            st.button("Remove it", on_click=keep, args=(removed,), disabled=removed == every, type="tertiary")
            st.button("Remove all", on_click=keep, args=(Prior(),), disabled=not every.items, type="tertiary")
        if known.items:
            show.table(item_prior_table(known), "item_priors", decimals=1)
    return known.items
