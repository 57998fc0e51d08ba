"""Which keys each node of a packed pass attends to.

One mask over the whole tree would make every variant pay for the keys of all the others. So a
pass is cut into blocks of neighbouring nodes, and each block gets only its own ancestors' keys.
On a CPU each block is one attention call. On a GPU a call costs more than padding does, so the
blocks are stacked into two.
"""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from template_lens.models.key_value_cache import Chain
from template_lens.models.reader import Node
from template_lens.models.schedule import Schedule

# The cost of one more block, in products of a query with a key.
_BLOCK_COST = 2000


@dataclass
class Block:
    """Some of a pass's nodes, as queries, and all their ancestors, as keys, both depth first."""

    # For each query: its index in the pass, its depth, and its own index among the keys.
    queries: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    own_keys: list[int] = field(default_factory=list)
    # Each key's row in the store.
    rows: "array[int]" = field(default_factory=lambda: array("q"))


def plan_calls(
    nodes: list[Node], chain_of: Mapping[Node, Chain], schedule: Schedule
) -> list[list[Block]]:
    """The blocks of each attention call that a layer makes for these nodes."""
    blocks = _split(nodes, chain_of, schedule.key_cost)
    if schedule.pads_blocks:
        return _in_two_stacks(blocks, schedule.key_cost)
    return [[block] for block in blocks]


def _split(nodes: list[Node], chain_of: Mapping[Node, Chain], key_cost: int) -> list[Block]:
    """Open a new block whenever the open one wastes more on masked keys than that would cost."""
    chains = [chain_of[node] for node in nodes]
    places = [(*chain.order, node.depth) for chain, node in zip(chains, nodes, strict=True)]
    blocks, useful = [block := Block()], 0
    last_chain, last_depth = None, 0
    for index in sorted(range(len(nodes)), key=places.__getitem__):
        chain, depth = chains[index], nodes[index].depth
        shared = _shared_depth(last_chain, last_depth, chain, depth)
        products = (len(block.queries) + 1) * (len(block.rows) + depth - shared)
        if products - useful - depth > _BLOCK_COST + key_cost * shared:
            blocks.append(block := Block())
            shared = useful = 0
        block.rows += chain.rows_between(shared, depth)
        block.queries.append(index)
        block.depths.append(depth)
        block.own_keys.append(len(block.rows) - 1)
        useful += depth
        last_chain, last_depth = chain, depth
    return blocks


def _shared_depth(one: Chain | None, depth: int, other: Chain | None, other_depth: int) -> int:
    """How many tokens the nodes at these depths of these chains open with alike."""
    while one is not other:
        if one is None or other is None:
            return 0
        if one.start > other.start:
            depth, one = one.start - 1, one.parent
        else:
            other_depth, other = other.start - 1, other.parent
    return min(depth, other_depth)


def _in_two_stacks(blocks: list[Block], key_cost: int) -> list[list[Block]]:
    """Part the small from the large, by queries or by keys, where that leaves least padding."""
    sizes = np.array([(len(block.queries) + key_cost, len(block.rows)) for block in blocks])
    counts = np.arange(1, len(blocks) + 1)
    options = []
    for measure in (*sizes.T, sizes.prod(1)):
        order = measure.argsort(kind="stable")
        small = counts * np.maximum.accumulate(sizes[order]).prod(1)
        large = counts * np.maximum.accumulate(sizes[order[::-1]]).prod(1)
        # One stack, or else the first so many blocks and the rest.
        costs = np.concatenate([large[-1:], small[:-1] + large[:-1][::-1] + _BLOCK_COST])
        options.append((costs.min(), costs.argmin(), order.tolist()))
    _, cut, best = min(options)
    return [[blocks[index] for index in stack] for stack in (best[:cut], best[cut:]) if stack]
