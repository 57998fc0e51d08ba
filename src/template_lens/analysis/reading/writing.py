"""Letting the model write one word in each variant (D.3.4)."""

from collections.abc import Sequence

from template_lens.analysis.reading.readings import Readings
from template_lens.models.reader import Node
from template_lens.results.settings import WordRule
from template_lens.text.words import split_words

MAX_WORD_TOKENS = 12


def write_words(
    readings: Readings,
    nodes: Sequence[Node],
    rule: WordRule = "default",
    openings: Sequence[Sequence[int]] | None = None,
) -> list[str | None]:
    """The word that greedy decoding gives after each node, or None where the text ends first.

    `openings` are tokens with which each word must begin.
    """
    tokenizer, limit = readings.model.tokenizer, readings.model.context_length
    written = [list(opening) for opening in openings or [()] * len(nodes)]
    ends = [node.walk(tokens)[-1] for node, tokens in zip(nodes, written, strict=True)]
    active = list(range(len(nodes)))
    for _ in range(MAX_WORD_TOKENS):
        active = [
            row
            for row in active
            if not word_has_ended(tokenizer.continuation(written[row]), rule)
            and (limit is None or ends[row].depth < limit)
        ]
        tokens = dict(zip(active, readings.greedy([ends[row] for row in active]), strict=True))
        active = [row for row in active if tokens[row] not in tokenizer.stop_ids]
        for row in active:
            written[row].append(tokens[row])
            ends[row] = ends[row].child(tokens[row])
    return [_first_word(tokenizer.continuation(tokens), rule) for tokens in written]


def word_has_ended(text: str, rule: WordRule = "default") -> bool:
    """Whether no further text could change the first word. "1," may yet become "1,250"."""
    words = split_words(text.rstrip("\ufffd"), rule)
    if len(words) < 2:
        return False
    rest = "".join(words[1:])
    if rule == "default" and words[0][-1].isdigit():
        unfinished_group = rest[0] == "," and len(rest) <= 3 and (rest[1:] or "0").isdigit()
        return not (rest == "." or unfinished_group)
    return True


def _first_word(text: str, rule: WordRule) -> str | None:
    words = split_words(text, rule)
    return words[0] if words and words[0].strip() and "\ufffd" not in words[0] else None
