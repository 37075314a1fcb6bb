"""The prior's density at each draw of a fit."""

import numpy as np
import pandas as pd
from scipy.special import logit

from cdm_core.arrays import Floats
from cdm_core.engine.fit import Fit
from cdm_core.models.class_items import AnchoredItems
from cdm_core.models.monotone import MonotoneItems
from cdm_core.models.priors import AbilityPrior, Beta, EffectPriors, Normal, PooledBeta

_SMALLEST = 1e-300


def log_prior(fit: Fit) -> Floats:
    """For each draw, up to a constant. Of a prior with learned parts it takes the top level only."""
    return np.zeros(len(fit.draws)) + _of_items(fit) + _of_shares(fit)


def _log(values: Floats) -> Floats:
    return np.log(np.maximum(values, _SMALLEST))


def _beta(prior: Beta, values: Floats) -> Floats:
    """Summed over the columns, as is `_normal`."""
    return ((prior.a - 1) * _log(values) + (prior.b - 1) * _log(1 - values)).reshape(len(values), -1).sum(axis=1)


def _normal(prior: Normal, values: Floats) -> Floats:
    return -0.5 * np.square((values - prior.mean) / prior.sd).reshape(len(values), -1).sum(axis=1)


def _of_items(fit: Fit) -> Floats:
    items, prior, probabilities = fit.model.items, fit.spec.prior, fit.draws.probabilities
    if isinstance(items, AnchoredItems):
        positive, (other, anchor) = probabilities[..., 1], items.order.T
        fractions = positive[:, other] / positive[:, anchor]
        return _beta(prior.own_class, positive[:, items.height == 1]) + _beta(prior.other_classes, fractions)
    if not isinstance(items, MonotoneItems):
        return (prior.answer_concentration - 1) * _log(probabilities[:, items.possible]).sum(axis=1)
    if prior.effects:
        return _of_effects(prior.effects, items.labels.parameter, items.values(probabilities))
    total = np.zeros(len(probabilities))
    rates = {"guess": probabilities[:, items.bottom, 1], "slip": probabilities[:, items.top, 0]}
    for (name, values), by_item in zip(rates.items(), zip(*prior.by_item(items.names), strict=True), strict=True):
        for own, column in zip(by_item, values.T, strict=True):
            if isinstance(own, Beta):
                total += _beta(own, column)
        for pooled in {own for own in by_item if isinstance(own, PooledBeta)}:
            mode, weight = (fit.draws.hyperparameters[key] for key in (f"typical {name}", f"{name} pooling weight"))
            total += _normal(Normal(sd=pooled.mode_sd), logit(mode) - logit(pooled.mode))
            total += _normal(Normal(sd=pooled.weight_sd), np.log(weight / pooled.weight))
    return total


def _of_effects(prior: EffectPriors, names: pd.Series, values: Floats) -> Floats:
    intercepts, mains, interactions = (
        values[:, names.str.startswith(word).to_numpy()] for word in ("intercept", "main", "interaction")
    )
    total = _normal(prior.intercept, intercepts) + _normal(prior.log_main, _log(mains))
    return total + _normal(prior.interaction, interactions) if interactions.size else total


def _of_shares(fit: Fit) -> Floats | float:
    prior, draws = fit.spec.prior, fit.draws
    if "ability slope" in draws.hyperparameters:
        return _of_ability(prior.ability, draws.hyperparameters)
    if fit.spec.structure == "independent":
        return _beta(prior.skill_rate, draws.shares @ fit.model.space.traits)
    if draws.memberships is not None:  # their Dirichlet is part of the likelihood, which integrates them out
        return 0
    return ((np.asarray(prior.concentration) - 1) * _log(draws.shares)).sum(axis=1)


def _of_ability(prior: AbilityPrior, learned: dict[str, Floats]) -> Floats:
    easiness = np.column_stack([values for name, values in learned.items() if name.startswith("easiness")])
    precision = np.linalg.inv(prior.level_sd**2 + prior.skill_sd**2 * np.eye(easiness.shape[1]))
    of_slope = _normal(prior.log_slope, np.log(learned["ability slope"]))
    return of_slope - 0.5 * (easiness @ precision * easiness).sum(axis=1)
