"""Everything that one fit says, computed when first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cdm_core.analysis import estimates, recovery, scoring
from cdm_core.analysis.health import convergence_report
from cdm_core.analysis.people import Scores, profile_probabilities, score_own_students
from cdm_core.choices import METHODS
from cdm_core.data import Responses, responses_from_frame
from cdm_core.datasets import Dataset
from cdm_core.engine.fit import Fit, run_fit
from cdm_core.errors import NotConvergedError
from cdm_core.models.assemble import assemble
from cdm_core.models.model import Model
from cdm_core.models.priors import preset_name
from cdm_core.models.spec import ModelSpec
from cdm_core.progress import Progress, silent

_ITEM_COLUMNS = ["item", "parameter", "estimate", "sd", "lower", "upper", "rhat", "ess_bulk"]


@dataclass(frozen=True, eq=False)
class Results:
    """If the fit did not converge, only `summary`, `report` and `diagnostics` can be had."""

    dataset: Dataset
    fit: Fit

    @property
    def converged(self) -> bool:
        return self.fit.converged

    @property
    def trusted_fit(self) -> Fit:
        if not self.converged:
            raise NotConvergedError(" ".join(self.report))
        return self.fit

    @cached_property
    def report(self) -> list[str]:
        return convergence_report(self.fit)

    @property
    def diagnostics(self) -> pd.DataFrame | None:
        return self.fit.convergence.table if self.fit.convergence else None

    @cached_property
    def scores(self) -> Scores:
        return score_own_students(self.trusted_fit)

    @cached_property
    def students(self) -> pd.DataFrame:
        return scoring.beside_roster(self.fit.responses, self.scores.traits, self.fit.model.trait_names)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        return scoring.profile_table(self.fit.responses, self.scores)

    @cached_property
    def skills(self) -> pd.DataFrame:
        return estimates.skill_table(self.fit.model, self.trusted_fit.draws)

    @cached_property
    def classes(self) -> pd.DataFrame:
        return estimates.class_table(self.fit.model, self.trusted_fit.draws)

    @cached_property
    def labelled_items(self) -> pd.DataFrame:
        """`items`, with the `class` and `answer` that each row of a latent class model is about."""
        return estimates.item_table(self.fit.model, self.trusted_fit.draws, self.diagnostics)

    @property
    def items(self) -> pd.DataFrame:
        return self.labelled_items[_ITEM_COLUMNS]

    def profile_probabilities(self) -> pd.DataFrame:
        """Every student's probability of every profile."""
        if not self.fit.spec.is_diagnostic:
            return self.students
        values = profile_probabilities(self.trusted_fit, self.fit.responses.answers)
        return scoring.beside_roster(self.fit.responses, values, self.fit.model.profile_names)

    def score(self, answers: pd.DataFrame | Responses, population: Sequence[float] | None = None) -> pd.DataFrame:
        if isinstance(answers, pd.DataFrame):
            answers = responses_from_frame(answers, categorical=not self.fit.spec.is_diagnostic)
        return scoring.score(self.trusted_fit, answers, population)

    @cached_property
    def against_ml(self) -> pd.DataFrame:
        """Each parameter beside its maximum-likelihood `reference` value."""
        return recovery.against_ml(self.trusted_fit)

    @cached_property
    def against_truth(self) -> pd.DataFrame | None:
        """Each parameter beside its generating `reference` value, if the data were simulated."""
        truth = self.dataset.simulation
        return recovery.discrepancies(self.trusted_fit, truth.model, truth.parameters) if truth else None

    @cached_property
    def classification(self) -> pd.DataFrame | None:
        """How well the true skills or classes of simulated students were found."""
        truth, names = self.dataset.simulation, self.fit.model.trait_names
        if truth is None or truth.model.trait_names != names:
            return None
        return recovery.classification(names, self.scores.traits, recovery.aligned_truth(self.fit, truth).traits)

    def with_class_names(self, names: Sequence[str]) -> "Results":
        """The same results, with the latent classes under these names."""
        fit, dataset = self.trusted_fit, self.dataset

        def renamed(model: Model) -> Model:
            return assemble(model.spec.changed(names=tuple(names)), model.item_names, fit.responses.categories, None)

        if (truth := dataset.simulation) and truth.model.trait_names == fit.model.trait_names:
            dataset = replace(dataset, simulation=replace(truth, model=renamed(truth.model)))
        model, found = renamed(fit.model), fit.convergence
        found = found and replace(found, table=found.table.assign(parameter=model.monitored(fit.draws)[0]))
        return Results(dataset, replace(fit, model=model, convergence=found))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The standard tables by name, or the diagnostics alone if the fit did not converge."""
        if self.converged:
            return {name: getattr(self, name) for name in ("students", "profiles", "skills", "items", "classes")}
        return {} if self.diagnostics is None else {"diagnostics": self.diagnostics}

    @cached_property
    def summary(self) -> dict[str, Any]:
        fit, present = self.fit, self.fit.present
        summary = {
            "data": self.dataset.name,
            "students": len(present),
            "items": len(fit.responses.items),
            **fit.spec.model_dump(mode="json", exclude={"prior"}),
            "prior": preset_name(fit.spec.prior),
            "prior_settings": fit.spec.prior.model_dump(mode="json"),
            "seed": fit.seed,
            "method": fit.method,
            "converged": fit.converged,
            "seconds": round(fit.seconds, 3),
            "report": self.report,
        }
        if fit.log_likelihood is not None:
            bic = float(fit.model.n_parameters * np.log(present.sum()) - 2 * fit.log_likelihood)
            summary |= {"log_likelihood": fit.log_likelihood, "parameters": fit.model.n_parameters, "bic": bic}
        if found := fit.convergence:
            summary |= {
                "draws": found.n_draws,
                "max_rhat": found.max_rhat,
                "min_ess_bulk": found.min_ess,
                "divergences": found.divergences,
            }
        if check := fit.approximation:
            summary |= {"draws": len(fit.draws), "mismatch": check.mismatch, "most_mismatch": check.most_mismatch}
        if fit.method != "ml":
            summary["elpd_loo"] = float(self.scores.elpd[present].sum()) if fit.converged else None
        return summary

    @property
    def settings(self) -> str:
        spec = self.fit.spec
        if self.fit.method == "ml":
            return f"{spec.describe_model()}, maximum likelihood"
        return (
            f"{spec.describe_model()}, {spec.describe_prior()}, {METHODS[self.fit.method].label}, seed {self.fit.seed}"
        )

    def __repr__(self) -> str:
        return f"{self.dataset}: {self.settings}"


def analyse(
    dataset: Dataset, spec: ModelSpec, method: str = "auto", seed: int = 1, progress: Progress = silent
) -> Results:
    """Fits, and works out each student's results now, while progress is still being shown."""
    results = Results(dataset, run_fit(dataset.responses, dataset.qmatrix, spec, method, seed, progress))
    if results.converged:
        scores = score_own_students(results.fit, lambda message, done: progress(message, 0.9 + 0.1 * done))
        vars(results)["scores"] = scores  # where the cached property looks first
    return results
