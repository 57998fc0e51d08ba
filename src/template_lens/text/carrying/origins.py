"""Which quantity each number of an answer is, chosen for the whole answer at once.

A reading gives each number an origin. It scores by how alike a number and its origin look, and by
whether each quantity gets used. Readings that come close to the best are its rivals.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from template_lens.text.arithmetic.formula import is_part
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.carrying.givens import Given
from template_lens.text.carrying.lattice import Ranked, rank_choices
from template_lens.text.carrying.mentions import Mention
from template_lens.text.carrying.quantities import Key, Quantities
from template_lens.text.carrying.surroundings import Surroundings
from template_lens.text.carrying.ways.way import Basis, Way, value_name
from template_lens.text.carrying.weights import WEIGHTS

_MOST_ORIGINS = 6  # of one value
_MOST_COMBINATIONS = 8
_MOST_SEEN = 4
_HOPELESS = 7.0


@dataclass(eq=False)
class Origin:
    """A place of the question, or a result of the answer."""

    key: Key
    bit: int  # its place in the sets of a state
    seen: list[Surroundings]
    name: str | None = None  # of a slot
    is_result: bool = False
    is_part: bool = False  # of a fraction


class Choice(NamedTuple):
    key: Key
    basis: Basis
    way: Way | None = None
    # What it copies, or what each value in its way's tree stands for. None is a constant.
    sources: tuple[Origin | None, ...] = ()
    result: Origin | None = None  # the result that it is
    is_unsure: bool = False  # whether it rests on a guess


class _Word(NamedTuple):
    at: int
    key: Key
    is_unsure: bool


class _State(NamedTuple):
    reached: int  # the origins that exist, as bits
    used: int  # those that have been an operand
    unsure: int
    latest: int  # the last result
    words: tuple[_Word, ...]  # the earlier words that a later one still needs


def choose_origins(
    mentions: Sequence[Mention],
    givens: Sequence[Given],
    implied: set[Fraction],
    rarity: dict[str, float],
    quantities: Quantities,
) -> list[list[Ranked[Choice]]]:
    scorer = _Scorer(mentions, givens, implied, rarity, quantities)
    # A story's numbers wait to be used. A formula's constants need not ever come again.
    used = sum(1 << at for at, own in enumerate(givens) if own.is_in_formula and not own.name)
    start = _State(2 ** len(givens) - 1, used, 0, 0, ())
    return rank_choices(start, len(mentions), scorer.expand)


class _Scorer:
    def __init__(
        self,
        mentions: Sequence[Mention],
        givens: Sequence[Given],
        implied: set[Fraction],
        rarity: dict[str, float],
        quantities: Quantities,
    ) -> None:
        self._mentions, self._rarity, self._quantities = mentions, rarity, quantities
        self._implied = set(map(value_name, implied | {Fraction(1), Fraction(100)}))
        self._last_need = {at: own.index for own in mentions for at in own.needs}
        self._last_step = {
            name: step
            for step, own in enumerate(mentions)
            for name in (value_name(own.value), *(name for way in own.ways for name in way.names))
        }
        self._last_final = max((own.index for own in mentions if own.is_final), default=-1)
        # The bits of the origins that each step is the last to need. States forget them, and merge.
        self._expiring = [0] * len(mentions)
        self._origins: dict[str, list[Origin]] = defaultdict(list)
        self._results: dict[tuple[Key, str], Origin] = {}
        self._likenesses: dict[tuple[int, int], float] = {}
        self._bits = len(givens)
        for at, given in enumerate(givens):
            if last := max(self._last_step.get(value_name(value), 0) for value in given.values):
                self._expiring[last] |= 1 << at
            for value in given.values:
                key = quantities.slot(given.name) if given.name else quantities.constant(value)
                self._origins[value_name(value)].append(
                    Origin(key, 1 << at, [given.seen], given.name)
                )

    def expand(self, step: int, state: _State) -> Iterator[tuple[_State, float, Choice]]:
        mention = self._mentions[step]
        words = {word.at: word for word in state.words}
        kept = tuple(word for word in state.words if self._last_need[word.at] > mention.index)
        is_needed = self._last_need.get(mention.index, -1) > mention.index
        choices = [*self._choices(mention, state, words)]
        least = max(score for _, score, _ in choices) - _HOPELESS
        for after, score, choice in choices:
            if score < least:
                continue
            own = _Word(mention.index, choice.key, choice.is_unsure)
            score += self._agreement(mention, own, words)
            if mention.index == self._last_final:
                score += WEIGHTS.slot_in_final_value * len(self._quantities.slots_of(choice.key))
            alive = ~self._expiring[step]
            reached, used, unsure, latest = (bits & alive for bits in after[:4])
            needed = (*kept, own) if is_needed else kept
            yield _State(reached, used, unsure, latest, needed), score, choice

    def _choices(
        self, mention: Mention, state: _State, words: dict[int, _Word]
    ) -> Iterator[tuple[_State, float, Choice]]:
        if mention.is_fixed:
            yield state, 0.0, Choice(self._quantities.constant(mention.value), "constant")
        if mention.constant is not None:
            yield from self._copies(mention, state)
            basis, prior = mention.constant
            key = self._quantities.constant(mention.value)
            yield state, prior, Choice(key, basis, is_unsure=basis == "unknown")
        for way in mention.ways:
            values = [name for name in way.names if name[0] == "v"]
            options = [self._sources(name, way, state) for name in values]
            for sources in islice(product(*options), _MOST_COMBINATIONS):
                if found := self._derive(mention, way, sources, state, words):
                    yield found

    def _reached(self, name: str, state: _State) -> list[Origin]:
        """The origins of one value: the first and the last few, if there are many."""
        found = [origin for origin in self._origins.get(name, ()) if origin.bit & state.reached]
        if len(found) > _MOST_ORIGINS:
            del found[_MOST_ORIGINS // 2 : -_MOST_ORIGINS // 2]
        return found

    def _sources(self, name: str, way: Way, state: _State) -> list[Origin | None]:
        found = self._reached(name, state)
        if way.respells == "percent":
            return [origin for origin in found if any(seen.percent for seen in origin.seen)]
        may_be_constant = (
            (name in self._implied or way.takes_any_constant) and not way.respells and not found
        )
        return [None] if may_be_constant else [*found]

    def _copies(self, mention: Mention, state: _State) -> Iterator[tuple[_State, float, Choice]]:
        origins = self._reached(value_name(mention.value), state)
        waiting = [own for own in origins if not own.bit & state.used and not own.is_result]
        for origin in origins:
            score = WEIGHTS.likely + self._likeness(mention, origin)
            used = state.used
            if mention.is_operand:
                score += WEIGHTS.first_use * (not origin.bit & used)
                score += WEIGHTS.out_of_order * (origin in waiting[1:])
                used |= origin.bit
            elif origin.bit == state.latest:
                is_restated = mention.is_repeat or mention.is_final
                score += WEIGHTS.likely if is_restated else WEIGHTS.latest_result
            if origin.is_result and len(origins) == 1:
                self._note(origin, mention)
            basis: Basis = "guessed" if origin.is_part and not mention.seen.fraction else "copied"
            choice = Choice(
                origin.key, basis, None, (origin,), None, bool(origin.bit & state.unsure)
            )
            yield _State(state.reached, used, *state[2:]), score, choice

    def _derive(
        self,
        mention: Mention,
        way: Way,
        sources: tuple[Origin | None, ...],
        state: _State,
        words: dict[int, _Word],
    ) -> tuple[_State, float, Choice] | None:
        score, used = way.prior, state.used
        parts: dict[str, Key] = {}
        is_unsure = way.basis in ("guessed", "unknown")
        remaining = iter(sources)
        for at, name in enumerate(way.names):
            if name[0] == "w":
                word = words[word_index(name)]
                parts[f"p{at}"], is_unsure = word.key, is_unsure or word.is_unsure
            elif name[0] == "s":
                parts[f"p{at}"] = self._quantities.slot(name)
            elif (origin := next(remaining)) is None:
                parts[f"p{at}"] = self._quantities.constant(Fraction(name[1:]))
            else:
                parts[f"p{at}"] = origin.key
                is_unsure = is_unsure or bool(origin.bit & state.unsure)
                score += self._likeness(mention, origin, respelled=True) if way.respells else 0.0
                if mention.is_operand or not way.respells:
                    score += WEIGHTS.first_use * (not origin.bit & used)
                    used |= origin.bit
        key = self._quantities.derived(way.over_parts, parts, mention.value)
        choice = Choice(key, way.basis, way, sources, None, is_unsure)
        if way.respells or way.basis in ("copied", "unknown"):
            return state._replace(used=used), score, choice
        if way.basis != "written" and self._quantities.is_constant(key):
            return None
        return self._as_result(mention, state._replace(used=used), score, choice)

    def _as_result(
        self, mention: Mention, state: _State, score: float, choice: Choice
    ) -> tuple[_State, float, Choice]:
        name = value_name(mention.value)
        equal = [own for own in self._reached(name, state) if own.is_result]
        sure = [own for own in equal if not own.bit & state.unsure]
        if choice.is_unsure and sure and all(own.key != choice.key for own in equal):
            # Thinking checks a result by steps that cannot be followed. It is still that result.
            return state._replace(latest=sure[-1].bit), score + WEIGHTS.coincidence, choice
        result = self._result(choice.key, name)
        result.is_part = choice.way is not None and is_part(choice.way.tree)
        self._note(result, mention)
        reached, used, unsure = state.reached | result.bit, state.used, state.unsure
        if choice.way is not None and not choice.way.names:
            used |= result.bit  # nothing need come of a count such as "two numbers"
        elif not state.reached & result.bit:
            # What a new result costs is paid back when it is used.
            score += WEIGHTS.coincidence * bool(equal) - WEIGHTS.first_use
            score += WEIGHTS.senseless_result * (
                not self._quantities.is_sensible(choice.key, mention.value)
            )
            unsure |= result.bit * choice.is_unsure
        if not choice.is_unsure:
            replaced = sum(own.bit for own in equal if own not in sure and own is not result)
            reached, used = reached & ~replaced, used & ~replaced
            unsure &= ~(replaced | result.bit)
        if mention.is_operand:
            score += WEIGHTS.first_use * (not result.bit & used)
            used |= result.bit
        return _State(reached, used, unsure, result.bit, ()), score, choice._replace(result=result)

    def _result(self, key: Key, name: str) -> Origin:
        if (key, name) not in self._results:
            self._results[key, name] = Origin(key, 1 << self._bits, [], is_result=True)
            self._origins[name].append(self._results[key, name])
            self._expiring[self._last_step[name]] |= 1 << self._bits
            self._bits += 1
        return self._results[key, name]

    def _note(self, result: Origin, mention: Mention) -> None:
        if mention.seen not in result.seen and len(result.seen) < _MOST_SEEN:
            result.seen.append(mention.seen)

    def _likeness(self, mention: Mention, origin: Origin, *, respelled: bool = False) -> float:
        if (mention.index, origin.bit) not in self._likenesses:
            here = mention.seen
            odds = (
                here.likeness(seen, self._rarity, respelled)
                for seen in origin.seen
                if seen is not here
            )
            self._likenesses[mention.index, origin.bit] = max(odds, default=0.0)
        return self._likenesses[mention.index, origin.bit]

    def _agreement(self, mention: Mention, own: _Word, words: dict[int, _Word]) -> float:
        """How well a choice fits those for the numbers around it."""
        score = 0.0
        if mention.echo is not None:
            score += WEIGHTS.last_sentences * (words[mention.echo].key == own.key)
        if mention.twin is not None and not self._quantities.is_constant(own.key):
            score += WEIGHTS.squared * (words[mention.twin].key == own.key)
        return score
