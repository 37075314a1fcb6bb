"""The shapes that a monotone item can have. monotone.stan describes rungs and levels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import sparse

from cdm_core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Ladder:
    rung_level: list[int]  # the level that each rung sets: bottom, top, then the inner rungs
    below: list[list[int]]  # for each inner rung, the rungs that it must exceed
    rungs_left: list[int]  # and how many more lead from it to the top
    to_levels: Floats  # levels by rungs
    height: Floats
    order: list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Rungs:
    """The rungs of all items in Stan's order: every bottom, every top, and then the inner ones item by item."""

    level: Ints
    to_levels: sparse.csr_array
    inner_item: Ints
    below: Ints
    left: Ints

    @classmethod
    def of(cls, ladders: Sequence[Ladder], first_level: Ints) -> "Rungs":
        n_items = len(ladders)
        inner_item = np.repeat(np.arange(n_items), [len(ladder.below) for ladder in ladders])
        inner = 2 * n_items + np.arange(len(inner_item))
        rungs = [np.r_[i, n_items + i, inner[inner_item == i]] for i in range(n_items)]
        below = [own[lower] for ladder, own in zip(ladders, rungs, strict=True) for lower in ladder.below]
        width = max(map(len, below), default=1)
        in_stan_order = np.argsort(np.concatenate(rungs))
        levels = [first + np.array(ladder.rung_level) for ladder, first in zip(ladders, first_level, strict=True)]
        blocks = [sparse.coo_array(ladder.to_levels) for ladder in ladders]
        return cls(
            level=np.concatenate(levels)[in_stan_order],
            to_levels=sparse.block_diag(blocks, format="csr")[:, in_stan_order],
            inner_item=inner_item,
            below=np.array([np.resize(lower, width) for lower in below], dtype=int).reshape(-1, width),
            left=np.array([left for ladder in ladders for left in ladder.rungs_left]),
        )


def subsets(n_skills: int) -> Ints:
    """Row s marks the members of subset s. The first skill changes fastest."""
    return (np.arange(2**n_skills)[:, None] >> np.arange(n_skills)) & 1


def _ordered(just_below: list[list[int]], rank: list[int], height: Floats) -> Ladder:
    """A ladder with a rung for every level, from the levels just below each."""
    top = len(rank) - 1
    rung_level = [0, top, *range(1, top)]
    return Ladder(
        rung_level=rung_level,
        below=[[rung_level.index(lower) for lower in just_below[level]] for level in range(1, top)],
        rungs_left=[rank[top] - rank[level] for level in range(1, top)],
        to_levels=np.eye(top + 1)[:, rung_level],
        height=height,
        order=[(lower, level) for level, lowers in enumerate(just_below) for lower in lowers],
    )


@cache
def chain(n_levels: int) -> Ladder:
    """Each level is above the one before."""
    just_below = [[], *([level] for level in range(n_levels - 1))]
    return _ordered(just_below, list(range(n_levels)), np.linspace(0, 1, n_levels))


@cache
def lattice(n_skills: int) -> Ladder:
    """A level for each subset of the item's skills, above those of its own subsets."""
    members = subsets(n_skills)
    just_below = [[level - 2 ** int(k) for k in np.flatnonzero(held)] for level, held in enumerate(members)]
    return _ordered(just_below, members.sum(axis=1).tolist(), members.mean(axis=1) ** 1.5)


@cache
def additive(n_skills: int) -> Ladder:
    """A level for each subset. The rungs add one skill at a time, and their steps are the main effects."""
    steps = chain(n_skills + 1)
    main_effects = np.diff(steps.to_levels, axis=0)
    return replace(
        steps,
        rung_level=[2**held - 1 for held in steps.rung_level],
        to_levels=steps.to_levels[0] + subsets(n_skills) @ main_effects,
        height=subsets(n_skills).mean(axis=1),
        order=lattice(n_skills).order,
    )


@cache
def effects_of_levels(n_skills: int) -> Floats:
    """Takes the log-odds of an item's subsets to its intercept, main effects and interactions."""
    members = subsets(n_skills)
    contains = members @ members.T == members.sum(axis=1)
    return np.linalg.inv(contains).round()
