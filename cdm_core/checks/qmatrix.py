"""Do the answers agree with the skills that each item is said to need?

PVAF (de la Torre and Chiu, 2016) proposes the best set of skills of each size. A proposal becomes a suggestion only
if it predicts the item clearly better from the other items, because PVAF alone finds faults in any small class.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from cdm_core import limits
from cdm_core.analysis.people import profile_probabilities
from cdm_core.analysis.results import Results
from cdm_core.arrays import Bools, Floats, Ints, normalised
from cdm_core.checks.findings import Findings
from cdm_core.checks.sampling import some_students
from cdm_core.data.qmatrix import QMatrix
from cdm_core.data.responses import MISSING
from cdm_core.data.text import counted
from cdm_core.errors import InputError
from cdm_core.models.ladders import subsets
from cdm_core.models.model import Draws
from cdm_core.models.skill_items import SKILL_ITEMS
from cdm_core.progress import Progress, silent

_MOST_SKILLS = 10
_ENOUGH_PVAF = 0.95  # an item that has it needs no further skills
_NEARLY_ALL_PVAF = 0.99  # larger sets are not tried
_CLEAR_EVIDENCE = 10  # as a fall in BIC
_FEW_STUDENTS = 200
_BUDGET = 2e8  # students by profiles by items


def validate_qmatrix(results: Results, progress: Progress = silent) -> Findings:
    """Tables `qmatrix_validation`, with a row for each item, and `suggested_qmatrix`."""
    fit = results.trusted_fit
    if not (qmatrix := fit.qmatrix):
        raise InputError("A latent class model has no Q-matrix to validate.")
    limits.refuse_above(_MOST_SKILLS, len(qmatrix.skills), "skills", "The Q-matrix is not validated.")
    profiles, n_items = fit.model.space.traits, len(qmatrix.items)
    answers, notes = some_students(fit, np.clip(_BUDGET / (len(profiles) * n_items), 1000, 10_000))
    chance = np.clip(fit.draws.probabilities.mean(axis=0), 1e-3, 1 - 1e-3)  # so that an item can be divided out
    point = replace(fit, draws=Draws(chance[None], fit.draws.shares.mean(axis=0)[None]))
    posterior = profile_probabilities(point, answers)

    sets = subsets(len(qmatrix.skills)).astype(bool)
    pvaf = variance_accounted_for(posterior, answers, profiles)
    current = qmatrix.needs @ 2 ** np.arange(len(qmatrix.skills))
    chosen, evidence = current.copy(), np.full(n_items, np.nan)
    for item in range(n_items):
        progress("Trying other skills for each question", item / n_items)
        seen = answers[:, item] != MISSING
        given, levels = answers[seen, item], fit.model.items.level[fit.model.space.class_of, item]
        from_others = normalised(posterior[seen] / chance[levels].T[given])
        elsewhere = np.delete(sets[chosen], item, axis=0).any(axis=0)  # no skill may lose its last item
        proposed = [s for s in _proposals(pvaf[:, item], sets, current[item]) if (sets[s] | elsewhere).all()]
        if seen.any() and proposed:
            now, *others = (
                _refitted(from_others, given, _groups(fit.spec.model, profiles, sets[s]))
                for s in (current[item], *proposed)
            )
            gains = [
                _evidence(other, now, pvaf[s, item], len(given)) for s, other in zip(proposed, others, strict=True)
            ]
            if max(gains) > 0:
                chosen[item], evidence[item] = proposed[int(np.argmax(gains))], max(gains)

    changed, items = chosen != current, np.arange(n_items)
    skills, suggested = (
        pd.Series([" + ".join(np.array(qmatrix.skills)[sets[s]]) for s in numbers]) for numbers in (current, chosen)
    )
    table = pd.DataFrame(
        {
            "item": qmatrix.items,
            "skills": skills,
            "pvaf": pvaf[current, items],
            "suggested": suggested.where(changed, ""),
            "suggested_pvaf": np.where(changed, pvaf[chosen, items], np.nan),
            "evidence": evidence,
        }
    )
    verdict = "The answers suggest no change to the Q-matrix."
    if changed.any():
        verdict = f"The answers suggest other skills for {counted(changed.sum(), 'question')}."
    if len(answers) < _FEW_STUDENTS:
        notes.append(f"With only {counted(len(answers), 'student')}, PVAF is noisy and a wrong entry can go unnoticed.")
    tables = {"qmatrix_validation": table, "suggested_qmatrix": replace(qmatrix, needs=sets[chosen]).to_frame()}
    return Findings(tables, [verdict, *notes])


def with_accepted_changes(qmatrix: QMatrix, validation: Findings, items: Collection[str]) -> QMatrix:
    """The Q-matrix with the suggested skills for these items."""
    suggested = validation.tables["suggested_qmatrix"].iloc[:, 1:].to_numpy(bool)
    accepted = np.array([item in items for item in qmatrix.items])
    return replace(qmatrix, needs=np.where(accepted[:, None], suggested, qmatrix.needs))


def variance_accounted_for(posterior: Floats, answers: Ints, profiles: Floats) -> Floats:
    """Sets of skills by items: the variance in success rate between a set's groups, over that between all profiles."""
    people, right = posterior.T @ (answers != MISSING), posterior.T @ (answers == 1)
    surplus = right - people * right.sum(axis=0) / (people.sum(axis=0) + 1e-300)
    codes = profiles.astype(int) @ 2 ** np.arange(profiles.shape[1])
    variances = np.empty((2 ** profiles.shape[1], answers.shape[1]))
    for skills in range(len(variances)):
        merge = _membership(codes & skills).T
        variances[skills] = (np.square(merge @ surplus) / (merge @ people + 1e-300)).sum(axis=0)
    return variances / np.where(variances[-1] > 1e-12, variances[-1], np.nan)


def _membership(labels: Ints) -> sparse.csr_array:
    """Profiles by groups."""
    group = np.unique(labels, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(group)), (np.arange(len(group)), group)))


def _proposals(pvaf: Floats, sets: Bools, current: int) -> list[int]:
    found, sizes = [], sets.sum(axis=1)
    for size in range(1, min(sets.shape[1], limits.MAX_SKILLS_WITH_EFFECTS) + 1):
        found.append(int(np.where(sizes == size, np.nan_to_num(pvaf), -1).argmax()))
        if pvaf[found[-1]] >= _NEARLY_ALL_PVAF:
            break
    return [s for s in found if s & current != current or pvaf[current] < _ENOUGH_PVAF]


def _groups(model: str, profiles: Floats, needs: Bools) -> sparse.csr_array:
    """The profiles to which this model would give the same chance on an item with these skills."""
    alone = QMatrix(("item",), tuple(map(str, range(needs.sum()))), np.ones((1, needs.sum()), dtype=bool))
    return _membership(SKILL_ITEMS[model].steps(profiles[:, needs], alone)[:, 0])


def _refitted(by_profile: Floats, given: Ints, groups: sparse.csr_array) -> tuple[float, int]:
    """The log-likelihood and number of parameters of one item with a success rate for each group, fitted by EM."""
    by_group = by_profile @ groups
    right, wrong = by_group[given == 1], by_group[given == 0]
    rate = np.full(by_group.shape[1], 0.5)
    for _ in range(25):
        hits, misses = rate * (1 / (right @ rate) @ right), (1 - rate) * (1 / (wrong @ (1 - rate)) @ wrong)
        rate = (hits + 0.01) / (hits + misses + 0.02)
    return float(np.log(right @ rate).sum() + np.log(wrong @ (1 - rate)).sum()), len(rate)


def _evidence(proposed: tuple[float, int], current: tuple[float, int], pvaf: float, students: int) -> float:
    """The fall in BIC, or zero if it is no ground for a change."""
    fall, saving = 2 * (proposed[0] - current[0]), (current[1] - proposed[1]) * np.log(students)
    if saving > 0 and pvaf >= _ENOUGH_PVAF and students >= _FEW_STUDENTS:
        return max(fall + saving, 0)  # the dropped skills add nothing, in enough students to have shown it
    fall += min(saving, 0)
    return fall if fall > _CLEAR_EVIDENCE else 0
