"""Each number of an answer, with the ways in which it might have been reached.

Nothing is chosen here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.carrying.surroundings import Surroundings, is_label
from template_lens.text.carrying.ways import written
from template_lens.text.carrying.ways.constant import as_constant, as_count
from template_lens.text.carrying.ways.guessed import guessed
from template_lens.text.carrying.ways.respelled import respelled
from template_lens.text.carrying.ways.way import Basis, Scene, Way
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import CONCLUDING

_ECHO_SENTENCES = 2


@dataclass
class Mention:
    index: int
    value: Fraction
    seen: Surroundings
    is_operand: bool
    ways: list[Way] = field(default_factory=list)
    is_fixed: bool = False  # a label, or part of a name
    is_final: bool = False  # whether it is given as the answer
    is_repeat: bool = False  # whether the number just before it has its value
    # Its basis and prior if it has no origin. None where its equation leaves it no other reading.
    constant: tuple[Basis, float] | None = None
    twin: int | None = None  # the factor just before it, if that has its value
    echo: int | None = None  # the word of its value in the prose just before

    @property
    def needs(self) -> set[int]:
        """The earlier words on which its reading depends."""
        used = [name for way in self.ways for name in way.names]
        near = (at for at in (self.twin, self.echo) if at is not None)
        return {*near, *(word_index(name) for name in used if name[0] == "w")}


def find_mentions(scene: Scene) -> list[Mention]:
    mentions = [_mention(scene, index) for index in scene.numbers]
    for mention in reversed(mentions):
        if not mention.is_fixed and not scene.passage.text(mention.index).isalpha():
            is_result = mention.index in scene.equations or mention.value not in scene.given
            mention.is_final = is_result or not mention.seen.unit
            break
    return mentions


def _mention(scene: Scene, index: int) -> Mention:
    passage, arithmetic, value = scene.passage, scene.arithmetic, scene.value(index)
    is_operand = index in arithmetic.operands
    seen = Surroundings(passage, index)
    mention = Mention(index, value, seen, is_operand)
    mention.is_final = bool(CONCLUDING.search(passage.before(index, 6)))
    is_spelled = passage.text(index).isalpha()
    mention.is_repeat = not is_spelled and [value] == [*map(scene.value, scene.before(index, 1))]
    equation = scene.equations.get(index)
    if index in arithmetic.fixed or (not equation and is_label(passage.words, index)):
        mention.is_fixed = True
        return mention
    if equation:
        tree = written.by_value(scene, equation.tree, index)
        is_copy = isinstance(tree, str) and equation.true
        mention.ways = [Way(tree, 0.0, "copied" if is_copy else "written", takes_any_constant=True)]
    elif index in arithmetic.divisors and (ways := [*written.common_divisor(scene, index)]):
        mention.ways = ways
    elif index in arithmetic.divisors:
        # As a way and not a constant, so that it is taken for no copy of an equal number.
        mention.ways = [Way(value, 0.0, "unknown")]
    else:
        mention.constant = as_constant(scene, index, seen)
        mention.ways = [*_ways(scene, mention)]
    _find_echoes(scene, mention)
    if any(not way.respells for way in mention.ways):
        scene.learn(value, percent=seen.percent)
    return mention


def _ways(scene: Scene, mention: Mention) -> Iterator[Way]:
    index = mention.index
    if repeated := scene.arithmetic.repeats.get(index):
        yield Way(repeated, WEIGHTS.stated, "written")
    spellings = [*respelled(scene, index, mention.seen)]
    yield from spellings
    yield from as_count(scene, index)
    yield from written.solved(scene, index)
    if mention.is_operand:
        yield from written.inverted(scene, index)
    else:
        yield from written.announced(scene, index)
        yield from written.rounded(scene, index)
    is_constant = mention.constant is not None and mention.constant[1] > 0
    is_explained = bool(repeated or spellings) or is_constant or mention.value in scene.known
    # A small result is seldom spelled out.
    is_explained |= scene.passage.text(index).isalpha() and mention.value <= SMALL
    if not (is_explained and (mention.is_operand or mention.value <= 1)):
        yield from guessed(scene, index, only_near=is_explained)


def _find_echoes(scene: Scene, mention: Mention) -> None:
    """An operand is likely the quantity of its value that was just spoken of."""
    index, operands = mention.index, scene.arithmetic.operands
    sentence_of = scene.passage.sentence_of
    equal = [at for at in scene.before(index, 30) if scene.value(at) == mention.value]
    if not (equal and mention.is_operand):
        return
    if (last := equal[-1]) not in operands:
        mention.echo = last if sentence_of[index] - sentence_of[last] <= _ECHO_SENTENCES else None
    elif scene.before(index, 1) == [last] and operands[last] == operands[index]:
        mention.twin = last if {last, index} <= scene.arithmetic.factors else None
