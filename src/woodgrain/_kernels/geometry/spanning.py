"""The steps of one round of Borůvka's minimum spanning tree.

Every component takes its shortest outgoing edge. Most rows find theirs in their list of nearest
rows, and only the others search. Edges are ordered as in `nearest`, so the tree is unique.
"""

from woodgrain._base.arrays import Array
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.distance import (
    edge_hash,
)
from woodgrain._kernels.geometry.lanes import greater
from woodgrain._kernels.geometry.nearest import EMPTY, Components, Lists
from woodgrain._kernels.jit import helper


@entry
def propose(keys: Array, lists: Lists, outgoing: Lists, parts: Components, origins: Array) -> None:
    """Renew from the lists the edges that now lead inside, and pick each component's best.

    `outgoing` has each slot's nearest row outside, or `EMPTY` and a distance that it is not under.
    `origins` gets, by component, the slot that its best edge starts from.
    """
    of, shortest, (distances, slots) = parts.of, parts.shortest, outgoing
    for slot in range(len(of)):
        part = of[slot]
        if part == EMPTY:
            continue
        if slots[slot, 0] != EMPTY and of[slots[slot, 0]] == part:
            slots[slot, 0] = EMPTY
            for place in range(lists.slots.shape[1]):
                other = lists.slots[slot, place]
                distances[slot, 0] = greater(distances[slot, 0], lists.distances[slot, place])
                if other != EMPTY and of[other] != part:
                    slots[slot, 0] = other
                    break
        other, length, rival = slots[slot, 0], distances[slot, 0], origins[part]
        if other == EMPTY or length > shortest[part]:
            continue
        if length < shortest[part] or edge_hash(keys[slot], keys[other]) < edge_hash(
            keys[rival], keys[slots[rival, 0]]
        ):
            shortest[part], origins[part] = length, slot


@helper
def _root(parents: Array, slot: int) -> int:
    while parents[slot] != slot:
        parents[slot] = parents[parents[slot]]
        slot = parents[slot]
    return slot


@entry
def join(of: Array, origins: Array, ends: Array, parents: Array, edges: Array, done: int) -> int:
    """Add each component's best edge to the `done` edges, and return how many there now are."""
    for part in range(len(of)):
        slot = origins[part]
        if slot == EMPTY:
            continue
        this, that = _root(parents, of[slot]), _root(parents, of[ends[slot, 0]])
        if this != that:
            parents[this if this > that else that] = that if this > that else this
            edges[done, 0], edges[done, 1] = slot, ends[slot, 0]
            done += 1
    for slot in range(len(of)):
        if of[slot] != EMPTY:
            of[slot] = _root(parents, of[slot])
    return done
