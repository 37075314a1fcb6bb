"""Sums over all profiles one skill at a time, for quizzes with too many skills to list the profiles.

A *state* stands for all the ways of having or lacking the skills so far that make no difference to the items still
open. Two *edges* leave it, without the next skill and with it, and an edge meets the items whose last skill that
is. Every profile is one path. When items need only a few skills each, a few hundred states hold 32,768 profiles.
"""

from dataclasses import dataclass

import numpy as np

from cdm_core.arrays import Bools, Ints, distinct_rows
from cdm_core.models.items import StanValues
from cdm_core.models.ladders import subsets
from cdm_core.models.mixture import LEFT_OUT, Mixture
from cdm_core.models.model import Model

_FEWEST_CLASSES = 512
_MOST_ITEMS = 150  # the trellis multiplies probabilities, which could underflow on a longer test
_CLASSES_PER_STATE = 2  # what a state costs


@dataclass(frozen=True, eq=False)
class Trellis:
    """many_skills.stan describes the fields, which here count from zero."""

    layer_end: Ints
    edge: Ints
    next: Ints
    edge_holds: Bools
    level: Ints  # edges by items

    @classmethod
    def of(cls, needs: Bools, level: Ints, counts_skills: bool) -> "Trellis":
        """`level` is by profile and item. With `counts_skills`, paths end apart by the number of skills held."""
        order = _narrowest_order(needs)
        held = subsets(len(order))
        level = level[held @ 2**order]
        closes_at = (needs[:, order] * np.arange(len(order))).max(axis=1)
        state = held.sum(axis=1) * counts_skills  # of every path, with the latest skill changing slowest
        layer_end, n_edges = [state.max() + 1], 0
        links = [np.zeros((4, layer_end[0]), dtype=int)]
        holds, levels = [], []
        for step, skill in reversed(list(enumerate(order))):
            has_it, closing = held[: len(state), step], closes_at == step
            edges, edge_of = distinct_rows(np.column_stack([has_it, level[: len(state), closing]]))
            ways_on = np.vstack([n_edges + edge_of.reshape(2, -1), state.reshape(2, -1)])
            examples, state = distinct_rows(ways_on.T)
            state += layer_end[-1]
            links.append(ways_on[:, examples])
            holds.append(np.outer(has_it[edges], np.arange(len(order)) == skill) == 1)
            levels.append(np.where(closing, level[edges], LEFT_OUT))
            layer_end.append(layer_end[-1] + len(examples))
            n_edges += len(edges)
        edge, onward = np.hstack(links).reshape(2, 2, -1)
        return cls(np.array(layer_end), edge, onward, np.vstack(holds), np.vstack(levels))

    @property
    def cost(self) -> int:
        """Of a gradient, as a number of classes."""
        return len(self.level) + _CLASSES_PER_STATE * int(self.layer_end[-1])


def _narrowest_order(needs: Bools) -> Ints:
    """The order of the skills with the smallest bound on the number of states, by dynamic programming."""
    done = subsets(needs.shape[1]).astype(np.float32)
    begun = done @ needs.T
    still_needed = ((begun > 0) & (begun < needs.sum(axis=1))).astype(np.float32) @ needs > 0
    total, last = 2.0 ** (done * still_needed).sum(axis=1), np.zeros(len(done), dtype=int)
    bits = 2 ** np.arange(needs.shape[1])
    for size in range(1, len(bits) + 1):
        sets = np.flatnonzero(done.sum(axis=1) == size)
        before = np.where(done[sets], total[sets[:, None] ^ bits], np.inf)
        total[sets] += before.min(axis=1)
        last[sets] = before.argmin(axis=1)
    order, remaining = [], len(done) - 1
    while remaining:
        order.append(last[remaining])
        remaining ^= bits[order[-1]]
    return np.array(order[::-1])


@dataclass(frozen=True, eq=False)
class TrellisModel(Model):
    """The same model, with Stan's likelihood summed along a trellis."""

    trellis: Trellis

    @property
    def stan_program(self) -> str:
        return "many_skills"

    @property
    def stan_width(self) -> int:
        return self.trellis.cost

    def _stan_likelihood(self, mixture: Mixture) -> StanValues:
        trellis = self.trellis
        return mixture.stan_data(trellis.level) | {
            "n_states": trellis.layer_end[-1],
            "layer_end": trellis.layer_end,
            "edge": trellis.edge + 1,
            "next": trellis.next + 1,
            "edge_holds": trellis.edge_holds.astype(np.int8),
        }


def with_trellis_if_cheaper(model: Model, needs: Bools) -> Model:
    """For skills that are independent, outright or given one ability."""
    if model.stan_width < _FEWEST_CLASSES or len(needs) > _MOST_ITEMS:
        return model
    trellis = Trellis.of(needs, model.items.level[model.space.class_of], model.spec.structure == "higher-order")
    if trellis.cost >= model.stan_width:
        return model
    return TrellisModel(model.spec, model.items, model.structure, model.item_names, model.trait_names, trellis)
