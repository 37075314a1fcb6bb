"""Applies a fit to people who were not in it, with no refit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cdm_core.analysis.people import Scores, score_answers
from cdm_core.arrays import Floats, Ints, normalised
from cdm_core.data import Responses, match_items
from cdm_core.data.responses import MISSING
from cdm_core.engine.fit import Fit
from cdm_core.errors import InputError
from cdm_core.models.model import Draws, Model


def beside_roster(responses: Responses, values: Floats, columns: Sequence[str]) -> pd.DataFrame:
    return pd.concat([responses.roster(), pd.DataFrame(values, columns=list(columns))], axis=1)


def profile_table(responses: Responses, scores: Scores) -> pd.DataFrame:
    return responses.roster().assign(profile=scores.profile, probability=scores.profile_probability)


def score(fit: Fit, responses: Responses, population: Sequence[float] | None = None) -> pd.DataFrame:
    """`student`, `id`, the probability of each skill or class, then the likeliest profile and its probability.

    `population` is P(class) where the new people come from; it defaults to the fitted shares. Mixed membership
    gives both each person's shares and P(class | answers), which supposes that they are wholly of one class.
    """
    answers, names = _in_fitted_terms(fit, responses), fit.model.trait_names
    shares = None if population is None else _population_shares(fit, population)
    memberships = []
    if fit.spec.model == "mixed-membership":
        blended = score_answers(fit, answers).traits
        memberships = [pd.DataFrame(blended, columns=[f"share in {name}" for name in names])]
        fit = replace(fit, model=Model(fit.spec, fit.model.items, fit.model.structure, fit.model.item_names, names))
    if shares is not None:
        fit = replace(fit, draws=Draws(fit.draws.probabilities, np.broadcast_to(shares, fit.draws.shares.shape)))
    scores = score_answers(fit, answers)
    columns = names if fit.spec.is_diagnostic else [f"P({name} | answers)" for name in names]
    likeliest = profile_table(responses, scores).iloc[:, 2:]
    return pd.concat([beside_roster(responses, scores.traits, columns), likeliest, *memberships], axis=1)


def _population_shares(fit: Fit, population: Sequence[float]) -> Floats:
    if fit.spec.is_diagnostic:
        raise InputError("A population P(class) is for latent class models.")
    shares, count = np.asarray(population, dtype=float), len(fit.model.trait_names)
    if shares.shape != (count,) or not (np.isfinite(shares) & (shares >= 0)).all() or shares.sum() == 0:
        raise InputError(f"The population needs {count} shares, none negative and not all zero.")
    return normalised(shares)


def _in_fitted_terms(fit: Fit, responses: Responses) -> Ints:
    """The answers in the fit's order of items and coding of categories. Items left out count as missing."""
    fitted = fit.responses
    answers = np.full((len(responses.students), len(fitted.items)), MISSING, dtype=np.int8)
    match = match_items(fitted.items, responses.items, by_position=False)
    for item, known, labels, column in zip(
        responses.items, match.matches.values(), responses.categories, responses.answers.T, strict=True
    ):
        if known is None:
            raise InputError(f"The question “{item}” was not in the fit. Name the questions as they were there.")
        position = fitted.items.index(known)
        codes = {label.casefold(): code for code, label in enumerate(fitted.categories[position])}
        for code in np.unique(column[column != MISSING]):
            if labels[code].casefold() not in codes:
                options = ", ".join(fitted.categories[position])
                raise InputError(f"“{labels[code]}” is not an answer to “{item}” that the fit knows: {options}.")
            answers[column == code, position] = codes[labels[code].casefold()]
    return answers
