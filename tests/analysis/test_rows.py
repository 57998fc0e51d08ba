import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.analysis.reading.rows import place_words, start_rows
from template_lens.models.reader import Node
from template_lens.text.words import split_words
from tests.support import tiny_model

PIECES = [
    " the",
    " pears",
    ".",
    ",",
    " (",
    ")",
    '"',
    "\n",
    "\n\n",
    " 35",
    "7",
    "é",
    "你",
    "👍",
    "s",
    " ",
]


@pytest.mark.parametrize("kind", ["byte", "sentencepiece"])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=90).map("".join))
def test_a_growing_row_has_the_tokens_of_its_whole_text(kind, answer):
    tokenizer, root = tiny_model(tokenizer=kind).tokenizer, Node()
    context = tokenizer.context("Reply: ye")
    (row,) = start_rows(tokenizer, root, [context])
    words = split_words(answer)
    for count, word in enumerate(words, 1):
        row = row.then(word)
        assert row.place == place_words(tokenizer, root, context, words[:count])[1][-1]
