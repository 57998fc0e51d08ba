import random
import re

import pytest

from template_lens.text.english import lexicon
from template_lens.text.english.categories import CATEGORIES, category_of
from template_lens.text.english.lexicon import gender
from template_lens.text.english.spelling import plural, respell, singular, takes_an
from template_lens.text.problem import Problem
from template_lens.text.slots.replacements import draw_words
from template_lens.text.slots.slot import resolve_slots


def draw(prompt, text, count=7, seed=0, taken=()):
    (slot,) = resolve_slots(Problem(prompt, slots={text: None}))
    return draw_words(slot, prompt, count, random.Random(seed), set(taken))


def test_draws_are_seeded_distinct_and_new():
    prompt = "Mary gives Susan 3 pens."
    drawn = draw(prompt, "Mary", count=100, taken={"alice"})
    assert drawn == draw(prompt, "Mary", count=100, taken={"alice"})
    assert drawn != draw(prompt, "Mary", count=100, seed=1, taken={"alice"})
    assert len(set(drawn)) == 100
    assert not {"Susan", "Alice"} & set(drawn)
    assert not any(name.startswith("M") for name in drawn)


@pytest.mark.parametrize(
    ("prompt", "name", "expected"),
    [
        ("Mary met a man. He left.", "Mary", "female"),
        ("Peter has 3 pens.", "Peter", "male"),
        ("Sam has 3 pens. She loses one.", "Sam", "female"),
        ("Weng earns $12. How much did she earn?", "Weng", "female"),
        ("Anna pays Kimbera. She thanks him.", "Kimbera", "male"),
        ("He is older than his sister Darcy.", "Darcy", "female"),
        ("Mitchell reads her book. She likes it.", "Mitchell", "female"),
        ("Emery is as fast as Serena, and it takes her a day.", "Emery", "female"),
        ("Aunt Zorb has 3 pens.", "Zorb", "female"),
    ],
)
def test_names_keep_their_gender(prompt, name, expected):
    assert {gender(other) for other in draw(prompt, name, count=60)} == {expected}


def test_gender():
    assert [gender(name) for name in ("Hana", "omar", "Sam", "Zorb")] == [
        "female", "male", None, None,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("prompt", "text", "family"),
    [
        ("I have 3 apples.", "apples", "food"),
        ("I have 3 sheep.", "sheep", "animal"),
        ("There are 3 children.", "children", "person"),
        ("There are 3 hunters.", "hunters", "person"),
        ("I have 3 gizmos.", "gizmos", "object"),
    ],
)
def test_nouns_keep_their_category_and_plural(prompt, text, family):
    for noun in draw(prompt, text):
        assert singular(noun) != noun
        assert category_of(singular(noun)).family == family


def test_a_small_pool_is_cycled_and_stays_in_its_category():
    drawn = draw("What is the capital of France?", "France", count=200)
    assert len(drawn) == 200
    assert all(name.istitle() and category_of(name.lower()).family == "country" for name in drawn)


def test_a_noun_stays_what_the_question_calls_it():
    drawn = draw("There are 3 hens. How many birds?", "hens", count=40)
    assert all("bird" in category_of(singular(noun)).also for noun in drawn)


def test_a_noun_leaves_its_category_only_when_all_of_it_is_taken():
    books = category_of("book")
    assert {singular(noun) for noun in draw("I read 3 novels.", "novels", 40)} <= {*books.members}
    drawn = draw("I read 3 novels.", "novels", taken=books.members)
    assert {category_of(singular(noun)).family for noun in drawn} == {"object"}


def test_the_article_still_fits():
    assert all(map(takes_an, draw("An apple costs $2.", "apple")))
    assert not any(map(takes_an, draw("Every wumpus is a gorpus.", "gorpus", count=300)))


@pytest.mark.parametrize(
    ("text", "shape"),
    [("r", r"[a-z]"), ("B12", r"[A-Z]\d\d"), ("3:45", r"\d:[0-5]\d"), ("苹果", r"[一-鿿]{2}")],
)
def test_other_words_keep_their_shape(text, shape):
    drawn = draw(f"Find {text} here.", text)
    assert len(set(drawn) - {text}) == 7
    assert all(re.fullmatch(shape, word) for word in drawn)


@pytest.mark.parametrize(
    ("original", "spelled", "replacement", "expected"),
    [
        ("apples", "Apples", "cherries", "Cherries"),
        ("apples", "apple", "peaches", "peach"),
        ("Box", "BOXES", "Shelf", "SHELVES"),
        ("children", "child", "nurses", "nurse"),
        ("Mary", "mary", "Nina", "nina"),
        ("cookies", "cookie", "pies", "pie"),
        ("apples", "apply", "pears", None),
        ("a", "as", "b", None),
        ("10", "10s", "12", None),
        ("apples", "", "pears", None),
    ],
)
def test_respell(original, spelled, replacement, expected):
    assert respell(original, spelled, replacement) == expected


def test_every_drawn_noun_has_a_plural_that_leads_back():
    nouns = [noun for category in CATEGORIES if category.countable for noun in category.members]
    assert [noun for noun in nouns if singular(plural(noun)) != noun] == []


def test_the_lexicon():
    words = lexicon.common_words(5000)
    assert len(set(words)) == 5000 and words[0] == "the" and all(map(str.isalpha, words))
    assert {"Mary", "David"} <= set(lexicon.names()) and "Mark" not in lexicon.names()
