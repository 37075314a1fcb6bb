"""How many latent classes do the answers support?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import entr

from cdm_core.analysis.results import analyse
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError
from cdm_core.models.priors import PRESETS, Prior
from cdm_core.models.spec import ModelSpec
from cdm_core.progress import Progress, part_of, silent


@dataclass(frozen=True, eq=False)
class ClassCounts:
    table: pd.DataFrame  # classes, log_likelihood, parameters, bic, elpd_loo, elpd_se, entropy, converged
    recommended: int
    reason: str


def compare_class_counts(
    dataset: Dataset,
    most: int = 5,
    model: str = "lca",
    prior: Prior = PRESETS["pooled"],
    seed: int = 1,
    progress: Progress = silent,
) -> ClassCounts:
    """Fits each count up to `most` twice: by ML for BIC and entropy, and by a Bayesian method for LOO.

    `elpd_se` is the standard error of the difference from the best LOO. A fit that did not converge has no LOO.
    """
    counts = range(1 if model == "lca" else 2, most + 1)
    if model not in ("lca", "ordered-lca") or len(counts) < 2:
        raise InputError("Comparing needs at least two numbers of classes, under lca or ordered-lca.")
    specs = [ModelSpec(model=model, prior=prior, classes=count) for count in counts]
    present = dataset.responses.present
    rows, pointwise = [], {}
    for number, (count, sized) in enumerate(zip(counts, specs, strict=True)):
        ml = analyse(dataset, sized, "ml")
        bayes = analyse(dataset, sized, "auto", seed, part_of(progress, f"{count} classes", number, len(counts)))
        row = {"classes": count, **{key: ml.summary[key] for key in ("log_likelihood", "parameters", "bic")}}
        if ml.converged and count > 1:
            row["entropy"] = 1 - entr(ml.scores.traits[present]).sum(axis=1).mean() / np.log(count)
        if bayes.converged:
            pointwise[number] = bayes.scores.elpd[present]
        rows.append(row | {"converged": bayes.converged})

    by_person = pd.DataFrame(pointwise, dtype=float)
    behind = by_person.sub(by_person[by_person.sum().idxmax()], axis=0) if pointwise else by_person
    table = pd.DataFrame(rows).assign(elpd_loo=by_person.sum(), elpd_se=behind.std() * np.sqrt(present.sum()))
    columns = ["classes", "log_likelihood", "parameters", "bic", "elpd_loo", "elpd_se", "entropy", "converged"]
    return _recommend(table.reindex(columns=columns))


def _recommend(table: pd.DataFrame) -> ClassCounts:
    best = int(table.classes.iloc[table.bic.argmin()])
    reason = f"{best} has the lowest BIC."
    adequate = table.classes[table.elpd_loo + 2 * table.elpd_se >= table.elpd_loo.max()]
    if best in adequate.to_numpy():
        reason += " No other count predicts left-out people clearly better."
    elif len(adequate):
        reason += f" LOO favours {adequate.min()}, so look at both and keep the one that you can interpret."
    if best == table.classes.max():
        reason += " It is the most that were tried: try more."
    return ClassCounts(table, best, reason)
