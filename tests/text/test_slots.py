import itertools
import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.errors import TemplateLensError
from template_lens.text.problem import Problem
from template_lens.text.slots.replacements import draw_words
from template_lens.text.slots.slot import fill_prompt, resolve_slots

DATA = Path(__file__).parents[3] / "shared" / "data"


def named(prompt, *names):
    return resolve_slots(Problem(prompt, slots=dict.fromkeys(names)))


def marked(prompt, slots):
    return fill_prompt(prompt, slots, [f"<{slot.id}>" for slot in slots])


def found(prompt, kind):
    return [slot.text for slot in resolve_slots(Problem(prompt + " Add 99.")) if slot.kind == kind]


@pytest.mark.parametrize(
    ("prompt", "names", "expected"),
    [
        ("6 16 6.5 1,6 0.6 .6 6, and 6.", ["6"], "<6> 16 6.5 1,6 0.6 .6 <6>, and <6>."),
        ("Al and Alan met Al's pal.", ["Al"], "<Al> and Alan met <Al>'s pal."),
        ("Join (14,32) to (26,14).", ["14", "32"], "Join (<14>,<32>) to (26,<14>)."),
        ("Add 4,7,9.", ["4", "7", "9"], "Add <4>,<7>,<9>."),
        ("4 boxes at $4", ["4#2"], "4 boxes at $<4#2>"),
        ("4 boxes at $4, 4 times", ["4", "4#2"], "<4> boxes at $<4#2>, <4> times"),
        ("York or New York?", ["York", "New York"], "<York> or <New York>?"),
        ("小明有3个苹果", ["苹果", "小明", "3"], "<小明>有<3>个<苹果>"),
        ("Is C#1 in C or C?", ["C#1"], "Is <C#1> in C or C?"),
        ("cafe\u0301 or cafe", ["cafe"], "cafe\u0301 or <cafe>"),
        ("What is (a+b)*{c}?", ["(a+b)", "{c}"], "What is <(a+b)>*<{c}>?"),
        ("It costs $5, or 20% off.", ["$5", "20%"], "It costs $<$5>, or <20%>% off."),
    ],
)
def test_named_slots_match_whole_words(prompt, names, expected):
    assert marked(prompt, named(prompt, *names)) == expected


def test_named_slots_come_in_prompt_order_with_their_kinds():
    prompt = "Weng took three pears and 1/2 a gorpus to France."
    slots = named(prompt, "France", "gorpus", "1/2", "pears", "three", "Weng")
    assert [slot.kind for slot in slots] == ["name", "number", "noun", "number", "word", "word"]


@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ({"7": None}, "Spell it as the prompt does"),
        ({"6": None}, "part of a longer word"),
        ({"mary": None}, "the prompt has 'Mary'"),
        ({"Solve": None}, "in the prefix"),
        ({"16#2": None}, "has '16' once"),
        ({"16#0": None}, "has '16' once"),
        ({"red roses": None, "roses": None}, "'roses' overlaps"),
        ({"16": ["16"]}, "would not vary"),
    ],
)
def test_a_slot_that_cannot_vary_is_refused(slots, message):
    with pytest.raises(TemplateLensError, match=message):
        resolve_slots(Problem("Mary has 16 red roses.", slots=slots, prefix="Solve it. "))


def test_a_prompt_without_slots_is_refused():
    with pytest.raises(TemplateLensError, match="--slot") as refusal:
        resolve_slots(Problem("Why is the sky blue?", prefix="Tom has 3 pens. "))
    assert refusal.value.reason == "no slot"


@pytest.mark.parametrize(
    ("prompt", "numbers"),
    [
        ("Pay $1,250.50, less 20% or 3/4.", ["1,250.50", "20", "3/4"]),
        ("She has twenty-five, he has 0.5.", ["twenty-five", "0.5"]),
        ("The 3rd and twenty-first runs start at 3:30 or 5 pm on May 12.", []),
        ("Facts:\n1. It is red.\n2) It weighs 7.", ["7"]),
        ("Each one ate half, twice, of one of a dozen. One day it ended.", []),
        ("He buys one pen and eats one quarter of it.", []),
        ("How much is needed to bake one loaf in one day?", []),
        ("Ann, Bo and Cy run. How far do all three go?", []),
        ("In Grade 5 the ratio is 2:3.", ["2", "3"]),
    ],
)
def test_numbers(prompt, numbers):
    assert found(prompt, "number") == [*numbers, "99"]


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("Weng earns more than Thandiwe does.", ["Weng", "Thandiwe"]),
        ("Will Tom go to Paris on Monday in May?", ["Tom"]),
        ("Will has a cat. Mark the answer.", ["Will"]),
        ("April bought pens. Joy can read.", ["April", "Joy"]),
        ("On Monday Buddy lost Mrs. Hilt's Pokemon cards at Walmart.", ["Buddy", "Hilt"]),
        ("Ann, Oyelaran, Cate, and Dale share it.", ["Ann", "Oyelaran", "Cate", "Dale"]),
        ("Lincoln Elementary School is in New York. Pineapples cost more.", []),
        ("Zoë's friend O'Brien has a DVD.", ["Zoë", "O'Brien"]),
        ("Jim has as many Buicks as Fords, and more Fords than Chevys.", ["Jim"]),
        ("Ann buys bags of Reese's for a party.", ["Ann"]),
        ("Ariella pays Daniella. What has Arialla got? Arialla runs.", ["Daniella"]),
        ("Tia bakes lemon cakes. Lemon ones cost $4. Bill pays the bill.", ["Tia", "Bill"]),
        ("Yesterday, José met Jamie Grey.", ["José", "Jamie"]),
    ],
)
def test_names(prompt, names):
    assert found(prompt, "name") == names


@pytest.mark.parametrize(
    ("prompt", "nouns"),
    [
        ("There are 22 walnut trees currently.", ["trees"]),
        ("It takes 3 hours, 2 cups of flour, 5 dimes and 4 feet.", []),
        (
            "He buys 7 dozen eggs, 2 pairs of shoes and 3 more sports cars.",
            ["eggs", "cars"],
        ),
        ("She fed 3 of her sheep and 1 red fox.", ["sheep", "fox"]),
        ("We cook 3 hot dogs for 2 people's lunch.", []),
        ("She has 3 books and 2 novels. How many books?", ["novels"]),
        ("Take 2 geometric sequences.", []),
        ("Of 5 points on $y = x^2$, 3 marbles hide some.", ["marbles"]),
        ("She has 3 sons and 2 pens.", ["pens"]),
        ("He ate 4 candies. Then 7 sweets were left.", []),
        ("The hall holds 40 people. How many members came?", []),
        ("She has 3 books and 2 pens.", ["books", "pens"]),
        ("How many legs have 3 ducks and 2 cows?", []),
        ("Of 12 boys and 9 girls, how many children are there?", []),
        ("Of 2 figs and 9 pears, how many fruits are there?", ["figs", "pears"]),
    ],
)
def test_things_counted(prompt, nouns):
    assert found(prompt, "noun") == nouns


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Join the last letters of the words: last, Bill, ten.", ["last", "Bill", "ten"]),
        ('Take the last letters of the words in "Elon Musk".', ["Elon", "Musk"]),
        ("Is 'cat' or “ice cream” longer? Let's see, it's easy.", ["cat", "ice cream"]),
        ("Spell the word strawberry backwards.", ["strawberry"]),
        ("How often does the letter r appear in strawberry?", ["strawberry"]),
        ("Sort these words: pear fig plum", ["pear", "fig", "plum"]),
        ("Which is largest of mouse, horse and whale?", ["mouse", "horse", "whale"]),
    ],
)
def test_quoted_or_listed_words(prompt, expected):
    slots = resolve_slots(Problem(prompt))
    assert [(slot.text, len(slot.spans)) for slot in slots] == [(word, 1) for word in expected]


def test_other_forms_follow_the_slot_but_verbs_do_not():
    prompt = "Plants are cheap. She plants five plants. Five are left to plant. Is each plant tall?"
    slots = resolve_slots(Problem(prompt))
    assert fill_prompt(prompt, slots, ["bushes", "nine"]) == (
        "Bushes are cheap. She plants nine bushes. Nine are left to plant. Is each bush tall?"
    )


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("hana has 14 pens.", "<hana> has <14> <pens>."),
        ("Luego gana 23 más.", "Luego gana <23> más."),
    ],
)
def test_prompts_in_lower_case_or_another_language(prompt, expected):
    assert marked(prompt, resolve_slots(Problem(prompt))) == expected


def test_a_can_is_not_the_verb():
    prompt = "I have 2 cans. Each can is full. How many can I use?"
    filled = fill_prompt(prompt, resolve_slots(Problem(prompt)), ["2", "jars"])
    assert filled == "I have 2 jars. Each jar is full. How many can I use?"


def test_a_found_slots_id_selects_it():
    prompt = "1. Read.\n2. Buy 2 pens."
    slot = resolve_slots(Problem(prompt))[0]
    assert slot.id == "2#2"
    assert named(prompt, slot.id)[0].spans == slot.spans


def check_slots(prompt):
    slots = resolve_slots(Problem(prompt))
    spans = sorted(span for slot in slots for span in slot.spans + slot.respelled)
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(spans))
    assert len({slot.id for slot in slots}) == len(slots)
    assert fill_prompt(prompt, slots, [slot.text for slot in slots]) == prompt
    for slot in slots:
        assert {prompt[start:end] for start, end in slot.spans} == {slot.text}
        if slot.kind != "number":
            drawn = draw_words(slot, prompt, 3, random.Random(0), set())
            assert len(drawn) == 3 and slot.text not in drawn


PIECES = ["Tom", "İ", "ß", "has", "3", "1,5", "one", "Pens", "pen", "pens", "words:", "苹", "Mr."]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *" \n'\",.-#"]) | st.just(" "), max_size=25))
def test_any_text_gives_consistent_slots(pieces):
    check_slots("Add 41 and " + "".join(pieces))


@pytest.mark.skipif(not DATA.is_dir(), reason="the sample data sets are not beside the checkout")
@pytest.mark.parametrize("name", ["gsm8k-train-300.jsonl", "singleeq-answers.jsonl"])
def test_every_published_question_has_slots(name):
    for line in (DATA / name).read_text().splitlines():
        check_slots(json.loads(line)["question"])
