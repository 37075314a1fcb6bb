"""Tables of parameter estimates with 95% intervals."""

from typing import Any

import numpy as np
import pandas as pd

from cdm_core.arrays import Floats, map_chunks
from cdm_core.engine.fit import Fit
from cdm_core.models.ladders import subsets
from cdm_core.models.model import Draws, Model

_VALUES_AT_ONCE = 2**18


def summarise(values: Floats) -> pd.DataFrame:
    """One row for each column of draws. A single draw has no spread."""
    table = np.full((4, values.shape[1]), np.nan)
    table[0] = values.mean(axis=0)

    def add_spread(some: slice) -> None:
        ordered = np.sort(np.ascontiguousarray(values[:, some].T))  # much quicker than the quantiles' own partition
        table[1:, some] = ordered.std(axis=1), *np.quantile(ordered, [0.025, 0.975], axis=1, overwrite_input=True)

    if len(values) > 1:
        map_chunks(add_spread, values.shape[1], _VALUES_AT_ONCE // len(values))
    return pd.DataFrame(table.T, columns=["estimate", "sd", "lower", "upper"])


def item_table(model: Model, draws: Draws, diagnostics: pd.DataFrame | None = None) -> pd.DataFrame:
    """Item by item. Latent class models also have the columns `class` and `answer`."""
    labels = model.items.labels
    table = labels.join(summarise(model.items.values(draws.probabilities)))
    for column in ("rhat", "ess_bulk"):
        table[column] = np.nan if diagnostics is None else diagnostics[column]
    table = table.sort_values("item", kind="stable", ignore_index=True)
    return table.assign(item=np.array(model.item_names)[table["item"]])


def level_table(fit: Fit) -> pd.DataFrame:
    """For the additive model and the LCDM: the chance of a right answer with each subset of an item's skills."""
    assert fit.qmatrix
    rows = []
    for item, needs in zip(fit.qmatrix.items, fit.qmatrix.needs, strict=True):
        for members in subsets(needs.sum()):
            held = "all" if members.all() else "some" if members.any() else "none"
            rows.append((item, " + ".join(np.array(fit.qmatrix.skills)[needs][members == 1]) or "none", held))
    return pd.DataFrame(rows, columns=["item", "skills", "held"]).join(summarise(fit.draws.probabilities[..., 1]))


def skill_table(model: Model, draws: Draws) -> pd.DataFrame:
    return pd.DataFrame({"skill": model.trait_names}).join(summarise(draws.shares @ model.space.traits))


def class_table(model: Model, draws: Draws) -> pd.DataFrame:
    return pd.DataFrame({"class": model.profile_names}).join(summarise(draws.shares))


def parameter_draws(model: Model, draws: Draws) -> tuple[pd.DataFrame, Floats]:
    """The `kind` and `name` of every parameter, and its draws as a column."""
    labels, of_skills = model.items.labels, model.spec.is_diagnostic
    items = pd.Series(np.array(model.item_names)[labels["item"]])
    is_rate = labels.parameter.isin(["guess", "slip"]) & of_skills
    kinds = labels.parameter.where(is_rate, "effect" if of_skills else "answer probability")
    names = items.where(is_rate, items + ": " + labels.parameter)
    order = np.argsort((kinds != "guess").to_numpy(int) + ~is_rate.to_numpy(), kind="stable")
    parts: list[tuple[Any, Any, Floats]] = [
        ("skill rate" if of_skills else "class share", model.trait_names, draws.shares @ model.space.traits),
        (kinds.iloc[order], names.iloc[order], model.items.values(draws.probabilities)[:, order]),
    ]
    if of_skills:
        parts.append(("profile share", model.profile_names, draws.shares))
    table = pd.concat([pd.DataFrame({"kind": kind, "name": names}) for kind, names, _ in parts], ignore_index=True)
    return table, np.hstack([values for _, _, values in parts])


def all_parameters(model: Model, draws: Draws) -> pd.DataFrame:
    """`kind`, `name`, `estimate`, `sd`, `lower` and `upper`."""
    names, values = parameter_draws(model, draws)
    return names.join(summarise(values))
