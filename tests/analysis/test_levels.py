import pytest

from template_lens.analysis.trace.hierarchy import assign_levels
from template_lens.errors import TemplateLensError
from template_lens.results.records import SlotValues, Word
from template_lens.text.levels.grouping import resolve_levels
from template_lens.text.words import split_words, word_spans

PROMPT = "Al 2 3 4 9"
ANSWER = "So 24 is 6 x 4 for Al."
SLOTS = [
    SlotValues(id=name, text=name, kind="word", spans=((at, at + len(name)),), values=(name, "z"))
    for name in PROMPT.split()
    for at in [PROMPT.index(name)]
]
KNOWN = {"24": ["4", "3", "2"], "6": ["2", "3"], "4": ["4"], "Al": ["Al"]}


def assign(levels=None, known=KNOWN):
    texts = split_words(ANSWER)
    words = [
        Word(text=text, start=start, end=end, label=label, score=0, fills=(text,), origin=None)
        for text, (start, end) in zip(texts, word_spans(texts), strict=True)
        for label in ["content" if text.strip() in known else "template"]
    ]
    word_slots = [known.get(text.strip(), []) for text in texts]
    return assign_levels(words, word_slots, SLOTS, resolve_levels(levels, PROMPT, ANSWER, SLOTS))


def test_each_set_of_slots_has_a_level_after_its_subsets():
    word_levels, levels = assign()
    assert [" ".join(level.slots) for level in levels] == [
        *["", "Al", "2", "3", "4", "9"],
        *["2 3", "2 3 4"],
    ]
    assert word_levels == (1, 8, 1, 7, 1, 5, 1, 2, 1)


def test_a_word_takes_the_highest_level_of_its_grouped_slots():
    word_levels, levels = assign([{"x": ["times"], "for": ["by"]}, ["4", "Al"], ["2", "3", "9"]])
    assert word_levels == (1, 4, 1, 4, 2, 3, 2, 3, 1)
    assert [level.wordings for level in levels] == [(), ("x", "for"), (), ()]


def test_slots_that_are_not_grouped_follow_the_groups():
    word_levels, levels = assign([["2", "3"]])
    assert [" ".join(level.slots) for level in levels] == ["", "2 3", "Al", "4", "9", "2 3 4"]
    assert word_levels == (1, 6, 1, 2, 1, 4, 1, 3, 1)


def test_content_that_no_slot_explains_comes_last():
    word_levels, levels = assign(known=KNOWN | {"So": []})
    assert (word_levels[0], levels[-1].number, levels[-1].slots) == (9, 9, ())


def test_a_wording_that_covers_content_is_refused():
    with pytest.raises(TemplateLensError, match="'is 6' covers '6'"):
        assign([{"is 6": ["was"]}])
