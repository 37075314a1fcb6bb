"""Each person's probability of every skill, class and profile, averaged over the posterior."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cdm_core.analysis.blocks import draw_blocks, map_patterns, thinned
from cdm_core.analysis.loo import pointwise_elpd
from cdm_core.arrays import Bools, Floats, Ints, distinct_rows
from cdm_core.data.responses import MISSING
from cdm_core.engine.fit import Fit
from cdm_core.models.mixture import Mixture, Patterns
from cdm_core.progress import Progress, silent

_MOST_CELLS = 1e9  # draws times classes times patterns; past it, draws are thinned
_MOST_BLENDED_CELLS = 1e8  # mixed membership's many classes make even small data costly
_FEW_PATTERNS = 300  # with fewer, a student's probabilities vary much more from draw to draw


@dataclass(frozen=True, eq=False)
class Scores:
    """One row per person. What a person's answers say nothing about is NaN, or empty."""

    traits: Floats
    profile: list[str]  # the most probable one, with ? for a skill that was not assessed
    profile_probability: Floats
    elpd: Floats  # leave-one-out log predictive density; NaN for people who were not in the fit


def score_own_students(fit: Fit, progress: Progress = silent) -> Scores:
    """Uses the sampled memberships where the model has them."""
    scores = score_answers(fit, fit.responses.answers, progress, in_fit=True)
    if fit.draws.memberships is None:
        return scores
    present = fit.present
    traits = np.full_like(scores.traits, np.nan)
    traits[present] = fit.draws.memberships.mean(axis=0, dtype=float)
    profile, probability = _likeliest_class(traits, fit.model.trait_names)
    return Scores(traits, np.where(present, profile, "").tolist(), probability, scores.elpd)


def score_answers(fit: Fit, answers: Ints, progress: Progress = silent, in_fit: bool = False) -> Scores:
    patterns = Patterns.of(answers)
    fit = _within_budget(fit, patterns)

    def of_block(mixture: Mixture) -> tuple[Floats, np.ndarray, Floats, Floats]:
        by_profile, log_likelihood = _average(fit, mixture)
        elpd = pointwise_elpd(log_likelihood) if in_fit else np.full(len(by_profile), np.nan)
        return *_summarise(fit, by_profile, mixture.patterns.answers != MISSING), elpd

    blocks = map_patterns(fit, patterns, of_block, progress, "Working out each student's results")
    traits, profile, probability, elpd = (
        np.concatenate(part)[patterns.of_student] for part in zip(*blocks, strict=True)
    )
    return Scores(traits, profile.tolist(), probability, elpd)


def profile_probabilities(fit: Fit, answers: Ints) -> Floats:
    """People by profiles."""
    patterns = Patterns.of(answers)
    fit = _within_budget(fit, patterns)
    probabilities = np.concatenate(map_patterns(fit, patterns, lambda mixture: _average(fit, mixture)[0]))
    probabilities[(patterns.answers == MISSING).all(axis=1)] = np.nan
    return probabilities[patterns.of_student]


def _within_budget(fit: Fit, patterns: Patterns) -> Fit:
    space, (n_patterns, n_items) = fit.model.mixture_space, patterns.answers.shape
    most_cells = _MOST_CELLS if space is fit.model.space else _MOST_BLENDED_CELLS
    fewest = 1000 if n_patterns < _FEW_PATTERNS else 400
    return thinned(fit, max(fewest, most_cells // (len(space.class_sizes) * (n_patterns + 4 * n_items))))


def _average(fit: Fit, mixture: Mixture) -> tuple[Floats, Floats]:
    """Mean profile probabilities (patterns by profiles), and log-likelihoods (patterns by draws)."""
    space, n_patterns = fit.model.mixture_space, len(mixture.features)
    n_profiles, n_classes = len(space.traits), len(space.class_sizes)
    total, log_likelihoods = np.zeros((n_profiles, n_patterns)), []
    for probabilities, class_shares, shares in draw_blocks(fit, mixture):
        posterior, log_likelihood = mixture.posterior(probabilities, class_shares)
        log_likelihoods.append(log_likelihood)
        # Each profile takes its part of its class's probability, draw by draw.
        columns = space.class_of[:, None] * len(shares) + np.arange(len(shares))
        parts = space.within_class(shares).T.ravel(), columns.ravel(), np.arange(n_profiles + 1) * len(shares)
        total += sparse.csr_array(parts, (n_profiles, n_classes * len(shares))) @ posterior.reshape(-1, n_patterns)
    return total.T / len(fit.draws), np.vstack(log_likelihoods).T


def _summarise(fit: Fit, by_profile: Floats, answered: Bools) -> tuple[Floats, np.ndarray, Floats]:
    """The traits, the likeliest profile or class, and its probability."""
    profiles = fit.model.mixture_space.traits
    traits, absent = np.clip(by_profile @ profiles, 0, 1), ~answered.any(axis=1)
    if fit.qmatrix:
        assessed = answered @ fit.qmatrix.needs
        profile, probability = _likeliest_profile(profiles, by_profile, assessed)
    else:
        assessed = ~np.reshape(absent, (-1, 1))
        profile, probability = _likeliest_class(traits, fit.model.trait_names)
    return np.where(assessed, traits, np.nan), np.where(absent, "", profile), np.where(absent, np.nan, probability)


def _likeliest_profile(profiles: Floats, by_profile: Floats, assessed: Bools) -> tuple[np.ndarray, Floats]:
    """Over the assessed skills alone, summing over the others."""
    names, probability = np.empty(len(assessed), dtype=object), np.empty(len(assessed))
    examples, kind = distinct_rows(assessed)
    for number, skills in enumerate(assessed[examples]):
        seen = np.where(skills, profiles, 2).astype(np.uint8)
        summed = by_profile[kind == number]
        if not skills.all():
            first, same_as = distinct_rows(seen)
            seen, summed = seen[first], summed @ sparse.csr_array((np.ones(len(seen)), (range(len(seen)), same_as)))
        digits = np.array(["0", "1", "?"])[seen[summed.argmax(axis=1)]]
        names[kind == number] = digits.view(f"U{len(skills)}").ravel()
        probability[kind == number] = summed.max(axis=1)
    return names, probability


def _likeliest_class(traits: Floats, names: tuple[str, ...]) -> tuple[np.ndarray, Floats]:
    return np.array(names, dtype=object)[traits.argmax(axis=1)], traits.max(axis=1)
