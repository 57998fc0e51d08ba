"""Where each word of a variant stands among its tokens."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from template_lens.models.reader import Node
from template_lens.models.tokenizer import Context, Encoding, Tokenizer
from template_lens.text.words import leading_space, word_spans

# A text without spaces is tokenized afresh from about this many characters back.
_LONGEST_TAIL = 64


class Place(NamedTuple):
    start: Node  # before the word's first token
    visible: Node  # before the token that holds its first visible character
    end: Node  # after its last token

    def nodes(self) -> list[Node]:
        """Every node from the start to the end, both included."""
        nodes = [self.end]
        while nodes[-1] is not self.start and nodes[-1].parent is not None:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]


def place_words(
    tokenizer: Tokenizer, root: Node, context: Context, words: Sequence[str]
) -> tuple[list[int], list[Place]]:
    """Tokenize a finished variant as one text. Gives its tokens and each word's place."""
    ids, ends = tokenizer.encode(context, "".join(words))
    nodes = root.walk(ids)
    spans = word_spans(words)
    return ids, [
        _place(nodes, ends, span[0], word) for span, word in zip(spans, words, strict=True)
    ]


def _place(nodes: list[Node], ends: list[int], start: int, word: str) -> Place:
    visible = start + (len(leading_space(word)) if word.strip() else 0)
    end = start + len(word)
    after = min(max(bisect_right(ends, end), bisect_right(ends, end - 1) + 1), len(ends))
    return Place(nodes[bisect_right(ends, start)], nodes[bisect_right(ends, visible)], nodes[after])


class _Text(NamedTuple):
    tokenizer: Tokenizer
    encode_tail: Callable[[str], Encoding]
    root: Node
    context: Context


class _Tail(NamedTuple):
    """The end of a row, which is all that a new word can re-tokenize."""

    anchor: Node
    before: str  # a word of left context, since a text's first word is tokenized differently
    text: str


class VariantRow:
    """A variant that grows word by word, without tokenizing all of it again. It never changes."""

    __slots__ = ("_longer", "_parent", "_tail", "_text", "place", "word")

    def __init__(
        self, text: _Text, parent: VariantRow | None, word: str, place: Place, tail: _Tail | None
    ) -> None:
        self._text, self._parent, self._tail = text, parent, tail
        self._longer: dict[str, VariantRow] = {}
        self.word = word
        self.place = place  # of the last word

    def then(self, word: str) -> VariantRow:
        """This row with one more word."""
        if word not in self._longer:
            self._longer[word] = self._append(word)
        return self._longer[word]

    def _append(self, word: str) -> VariantRow:
        nodes, ends, start, tail = self._encode_tail(word) or self._encode_whole(word)
        place = _place(nodes, ends, start, word)
        first = bisect_right(ends, start)
        opens_token = bool(self.word) and first > 0 and ends[first - 1] == start
        spaced = word[:1] == " " and word[1:2].strip() and self.word[-1:].strip()
        if opens_token and (spaced or tail is None or len(tail.text) > _LONGEST_TAIL):
            tail = _Tail(place.start, self.word, word)
        elif tail is not None:
            tail = tail._replace(text=tail.text + word)
        return VariantRow(self._text, self, word, place, tail)

    def _encode_tail(self, word: str) -> tuple[list[Node], list[int], int, _Tail | None] | None:
        if (tail := self._tail) is None:
            return None
        ids, ends = self._text.encode_tail(tail.before + tail.text + word)
        first = bisect_right(ends, len(tail.before))
        if first == 0 or ends[first - 1] != len(tail.before):
            return None
        return tail.anchor.walk(ids[first:]), ends[first:], len(tail.before + tail.text), tail

    def _encode_whole(self, word: str) -> tuple[list[Node], list[int], int, _Tail | None]:
        words, row = [], self
        while row._parent is not None:
            words.append(row.word)
            row = row._parent
        answer = "".join(reversed(words))
        ids, ends = self._text.tokenizer.encode(self._text.context, answer + word)
        return self._text.root.walk(ids), ends, len(answer), None


def start_rows(tokenizer: Tokenizer, root: Node, contexts: Sequence[Context]) -> list[VariantRow]:
    """One row for each context, with no answer yet."""

    @lru_cache(maxsize=4096)
    def encode_tail(text: str) -> Encoding:
        # Only the whole text shows whether a control token's spelling is that token.
        return Encoding([], []) if tokenizer.spells_control(text) else tokenizer.encode_text(text)

    rows: dict[Context, VariantRow] = {}
    for context in dict.fromkeys(contexts):
        end = root.walk(tokenizer.encode(context, "").ids)[-1]
        text = _Text(tokenizer, encode_tail, root, context)
        rows[context] = VariantRow(text, None, "", Place(end, end, end), None)
    return [rows[context] for context in contexts]
