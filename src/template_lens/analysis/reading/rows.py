"""Where each word of a variant stands among its tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from template_lens.models.backend import Node, Step
from template_lens.models.context import Context
from template_lens.results.settings import Filler
from template_lens.text.words import leading_space, word_spans

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer


class Place(NamedTuple):
    start: Node  # before the word's first token
    visible: Node  # before the token that holds its first visible character
    end: Node  # after its last token

    def steps(self) -> list[Step]:
        """Each of the word's tokens, with the node before it."""
        return steps_between(self.start, self.end)

    def visible_steps(self) -> list[Step]:
        """The same from its first visible character on."""
        return steps_between(self.visible, self.end)

    def nodes(self) -> list[Node]:
        """Every node from the start to the end, both included."""
        return [*(node for node, _ in self.steps()), self.end]

    def scored_at(self, filler: Filler) -> Node:
        return self.visible if filler == "condition" else self.start


def steps_between(start: Node, end: Node) -> list[Step]:
    steps = []
    while end.parent is not None and end.depth > start.depth:
        steps.append((end.parent, end.token))
        end = end.parent
    return steps[::-1]


def place_words(
    tokenizer: "Tokenizer", root: Node, context: Context, words: Sequence[str]
) -> tuple[list[int], list[Place]]:
    """Tokenize a variant as one text. Gives its tokens and each word's place."""
    ids, ends = tokenizer.encode(context, "".join(words))
    nodes, places = root.walk(ids), []
    for word, (start, end) in zip(words, word_spans(words), strict=True):
        visible = start + (len(leading_space(word)) if word.strip() else 0)
        first, shown = bisect_right(ends, start), bisect_right(ends, visible)
        after = min(max(bisect_right(ends, end), bisect_right(ends, end - 1) + 1), len(ends))
        places.append(Place(nodes[first], nodes[shown], nodes[after]))
    return ids, places
