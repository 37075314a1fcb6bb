"""Convergence in plain words, and what can go wrong with latent classes."""

from itertools import combinations

import numpy as np
import pandas as pd

from cdm_core.arrays import Floats
from cdm_core.engine.convergence import MAX_RHAT, MIN_ESS, Approximation
from cdm_core.engine.fit import Fit

_SEPARATE_MODES = 2  # chains whose means lie this many of their own standard deviations apart


def convergence_report(fit: Fit) -> list[str]:
    """A verdict, followed by anything that the user should know or change."""
    if fit.approximation:
        return _approximation_report(fit.approximation)
    found = fit.convergence
    if found is None:
        if fit.converged:
            return ["The search for the most likely values settled."]
        return ["The search for the most likely values did not settle. Try a simpler model, or a Bayesian fit."]
    divergences = f"{found.divergences} of {found.n_draws:,} draws diverged."
    if fit.converged:
        verdict = (
            f"The fit converged: {fit.draws.chains} runs from different starts agree (largest R-hat "
            f"{found.max_rhat:.3f}), and every estimate rests on at least {found.min_ess:,.0f} effective draws."
        )
        return [verdict, *([f"{divergences} That is too few to matter."] * bool(found.divergences)), *class_notes(fit)]

    lines = [f"The fit did not converge in {found.n_draws:,} draws, so it gives no verdicts."]
    if found.max_rhat > MAX_RHAT:
        worst = found.table.parameter.iloc[found.table.rhat.argmax()]
        lines.append(f"The runs disagree most on “{worst}” (R-hat {found.max_rhat:.3f}; the limit is {MAX_RHAT}).")
    if found.min_ess < MIN_ESS:
        lines.append(f"One estimate rests on only {found.min_ess:.0f} effective draws; {MIN_ESS} are needed.")
    if found.too_many_divergences:
        lines.append(f"{divergences} The sampler may have missed part of the posterior.")
    if _chains_found_different_modes(fit):
        lines.append("The runs settled on different solutions. This is true multimodality, not a swap of labels.")
    simpler = "fewer skills, a simpler item model or structure" if fit.spec.is_diagnostic else "fewer classes"
    return [*lines, *class_notes(fit), f"Try {simpler}, or a more informative prior."]


def _approximation_report(check: Approximation) -> list[str]:
    figures = f"its mismatch with the exact posterior is {check.mismatch:.1f}; the limit is {check.most_mismatch:.1f}"
    if check.passed:
        return [f"These results come from a normal approximation, which passed its check: {figures}."]
    cause = figures if check.single_mode and check.mode_found else "the posterior has no single clear peak"
    return [f"The approximation failed its check, so it gives no verdicts: {cause}.", "Use NUTS instead."]


def _chains_found_different_modes(fit: Fit) -> bool:
    values = fit.model.items.values(fit.draws.probabilities)
    by_chain = values.reshape(fit.draws.chains, -1, values.shape[1])
    return bool((np.ptp(by_chain.mean(axis=1), axis=0) > _SEPARATE_MODES * by_chain.std(axis=1).max(axis=0)).any())


def class_notes(fit: Fit) -> list[str]:
    """Label switching, empty classes and duplicate classes, in a sampled latent class model."""
    if fit.spec.is_diagnostic or fit.draws.memberships is not None:
        return []
    names, notes = fit.model.trait_names, []
    if fit.draws.relabelled is not None:
        switched = (fit.draws.relabelled != np.arange(len(names))).any(axis=1).mean()
        if switched >= 0.01:
            notes.append(f"Classes swapped labels in {switched:.0%} of draws. That is harmless, and was undone.")
    fewest_members = np.quantile(fit.draws.shares, 0.025, axis=0) * fit.present.sum()
    empty = fewest_members < 1
    notes += [f"“{name}” may be empty: it could hold nobody at all." for name in np.array(names)[empty]]
    for one, other in combinations(np.flatnonzero(~empty), 2):
        levels = fit.model.items.level
        if not _clearly_differ(fit.draws.probabilities[:, levels[one]] - fit.draws.probabilities[:, levels[other]]):
            notes.append(f"“{names[one]}” and “{names[other]}” may be duplicates: no item clearly separates them.")
    return notes


def _clearly_differ(differences: Floats) -> bool:
    return bool((np.abs(differences.mean(axis=0)) > 2.5 * differences.std(axis=0)).any())


def traces(fit: Fit, parameters: list[str]) -> pd.DataFrame:
    """Long table of `parameter`, `chain`, `draw` and `value`."""
    names, values = fit.model.monitored(fit.draws)
    chain, draw = np.divmod(np.arange(len(values)), len(values) // fit.draws.chains)
    return pd.concat(
        pd.DataFrame({"parameter": name, "chain": chain + 1, "draw": draw + 1, "value": values[:, names.index(name)]})
        for name in parameters
    )
