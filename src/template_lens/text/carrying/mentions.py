"""Each number of an answer, with the ways in which it might have been reached.

Nothing is chosen here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import names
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

_MOST_ECHOES = 3
_MOST_RELATIONS = 3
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
    # The words of its value in the text just before, each with how much it says.
    echoes: dict[int, float] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)  # those that end here

    @property
    def needs(self) -> set[int]:
        """The earlier words on which its reading depends."""
        used = [name for way in self.ways for name in way.names]
        used += [name for own in self.relations for name in names(own.gap)]
        return {*self.echoes, *(word_index(name) for name in used if name[0] == "w")} | (
            {self.twin} if self.twin is not None else set()
        )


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
    mention.relations = scene.ending[index][-_MOST_RELATIONS:]
    mention.is_final = bool(CONCLUDING.search(passage.before(index, 6)))
    mention.is_repeat = [value] == [*map(scene.value, scene.before(index, 1))]
    equation = scene.equations.get(index)
    if index in arithmetic.fixed or (not equation and is_label(passage.words, index)):
        mention.is_fixed = True
        return mention
    if equation:
        tree = written.by_value(scene, equation.tree, index)
        is_copy = isinstance(tree, str) and equation.true
        mention.ways = [Way(tree, 0.0, "copied" if is_copy else "written", takes_any_constant=True)]
    elif index in arithmetic.divisors:
        mention.ways = [*written.common_divisor(scene, index)]
        if not mention.ways:
            arithmetic.unread.add(index)
            mention.constant = "unknown", WEIGHTS.unknown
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
    is_constant = mention.constant is not None and mention.constant[1] > WEIGHTS.usual_constant
    is_explained = bool(repeated or spellings) or is_constant or mention.value in scene.known
    # A result is seldom spelled out.
    is_spelled = scene.passage.text(index).isalpha() and mention.value <= SMALL
    if not ((is_explained or is_spelled) and mention.value <= 1) and not (
        is_explained and mention.is_operand
    ):
        yield from guessed(scene, index, only_near=is_explained or is_spelled)


def _find_echoes(scene: Scene, mention: Mention) -> None:
    """A value that was just spoken of is likely to be the same quantity."""
    operands, sentence_of = scene.arithmetic.operands, scene.passage.sentence_of
    equal = [at for at in scene.before(mention.index, 30) if scene.value(at) == mention.value]
    for earlier in equal[-_MOST_ECHOES:]:
        distance = sentence_of[mention.index] - sentence_of[earlier]
        if mention.is_operand and earlier in operands:
            is_next = (
                scene.before(mention.index, 1) == [earlier]
                and operands[earlier] == operands[mention.index]
            )
            if is_next and {earlier, mention.index} <= scene.arithmetic.factors:
                mention.twin = earlier
        elif distance == 0:
            mention.echoes[earlier] = WEIGHTS.same_sentence
        elif mention.is_operand and distance <= _ECHO_SENTENCES and earlier == equal[-1]:
            mention.echoes[earlier] = WEIGHTS.last_sentences
