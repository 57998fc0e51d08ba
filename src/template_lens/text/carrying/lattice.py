"""The best sequence of choices, and how far behind it every other choice falls.

Paths that reach one state are merged, and only the best few states are followed. So the time is
linear in the number of steps.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

State = TypeVar("State", bound=Hashable)
Choice = TypeVar("Choice")

_WIDTH = 12
_FAR_BEHIND = 8.0


class Ranked(NamedTuple, Generic[Choice]):
    choice: Choice
    margin: float  # by which the best path through it falls behind the best of all
    is_local: bool  # whether it leaves the best path at this very step
    is_followed: bool  # False if its path was given up for lack of room


class _Edge(NamedTuple, Generic[State, Choice]):
    start: State
    end: State
    score: float
    choice: Choice


def rank_choices(
    start: State, steps: int, expand: Callable[[int, State], Iterable[tuple[State, float, Choice]]]
) -> list[list[Ranked[Choice]]]:
    """For each step, its choices by margin. The first of each is on the best path."""
    forward: list[dict[State, float]] = [{start: 0.0}]
    layers: list[list[_Edge[State, Choice]]] = []
    for step in range(steps):
        layers.append([])
        reached: dict[State, float] = {}
        for state, score in _kept(forward[-1]):
            for end, gain, choice in expand(step, state):
                layers[-1].append(_Edge(state, end, gain, choice))
                reached[end] = max(score + gain, reached.get(end, -math.inf))
        forward.append(reached)

    state = max(forward[-1], key=forward[-1].__getitem__)
    total = forward[-1][state]
    future = dict.fromkeys(forward[-1], (0.0, True))
    ranked: list[list[Ranked[Choice]]] = []
    for before, edges in zip(forward[-2::-1], reversed(layers), strict=True):
        best = max((e for e in edges if e.end == state), key=lambda e: before[e.start] + e.score)
        choices = [Ranked(best.choice, 0.0, True, True)]
        earlier: dict[State, tuple[float, bool]] = {}
        # A path that was given up stays as far behind as it then was.
        given_up = total - max(before[edge.start] + edge.score for edge in edges), False
        for edge in edges:
            rest, is_followed = future.get(edge.end, given_up)
            if edge is not best:
                margin = max(total - before[edge.start] - edge.score - rest, 0.0)
                choices.append(Ranked(edge.choice, margin, edge.start == best.start, is_followed))
            if edge.start not in earlier or edge.score + rest > earlier[edge.start][0]:
                earlier[edge.start] = edge.score + rest, is_followed
        ranked.append(sorted(choices, key=lambda own: own.margin))
        state, future = best.start, earlier
    return ranked[::-1]


def _kept(scores: dict[State, float]) -> list[tuple[State, float]]:
    states = sorted(scores.items(), key=lambda item: -item[1])[:_WIDTH]
    return [item for item in states if item[1] > states[0][1] - _FAR_BEHIND]
