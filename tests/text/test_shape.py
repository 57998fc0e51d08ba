"""The numbers that the finder leaves alone, and what it finds in other notations."""

import pytest

from template_lens.text.problem import Problem
from template_lens.text.slots.slot import fill_prompt, resolve_slots


def check(marked, kinds=("number",)):
    """In `marked`, the slots stand in ⟨brackets⟩."""
    prompt = marked.replace("⟨", "").replace("⟩", "")
    slots = resolve_slots(Problem(prompt), kinds)
    shown = prompt
    for start, end in sorted(
        (s for slot in slots for s in slot.spans + slot.respelled), reverse=True
    ):
        shown = f"{shown[:start]}⟨{shown[start:end]}⟩{shown[end:]}"
    assert shown == marked
    assert fill_prompt(prompt, slots, [slot.text for slot in slots]) == prompt


@pytest.mark.parametrize(
    "marked",
    [
        "Solve x^2 - ⟨5⟩x + ⟨6⟩ = 0.",
        r"Solve $x^{3} + ⟨2⟩x^2 - 4^{2x+1} = 0$ for $a_1$ and $b_{12}$.",
        r"What is $\sqrt[3]{⟨27⟩} + \log_2 ⟨8⟩ + ⟨9⟩^\frac{1}{2}$?",
        "What is ⟨3⟩**4 + ⟨5⟩ ** 2 + ⟨7⟩^-1?",
        "She has **⟨14⟩** pens and **⟨3⟩ cups**.",
        "Light goes ⟨3⟩ x 10^8 metres each second. How far does it go in ⟨5⟩ seconds?",
        r"Add ⟨2.5⟩ × 10⁻³, $⟨6⟩ \times 10^{23}$, ⟨4⟩e-7 and ⟨10⟩.",
        r"Write ⟨45⟩ in base 7, and as a base-16 numeral.",
        r"Compute $\binom{⟨200⟩}{⟨50⟩} / ⟨3⟩^{⟨50⟩}$.",
        r"In $\frac{125}{9}, \frac{25}{3}, 5, \ldots$, where is ⟨0.648⟩?",
        r"Let $\binom{x}{k} = x(x - 1)(x - 2) / k!$. Find $\binom{⟨30⟩}{⟨4⟩}$.",
        "A circle has radius ⟨5⟩. Use π = 3.14, and round to 2 decimal places.",
    ],
)
def test_exponents_indices_and_zero(marked):
    check(marked)


def test_a_noun_of_no_known_category_is_left_alone():
    check("The 2 endpoints are 7 furlongs apart, and hold 30 ⟨apples⟩.", kinds=("noun",))


@pytest.mark.parametrize(
    "marked",
    [
        "Today is 12/24/1937. Uma walks ⟨4⟩ miles a day.",
        "On 2024-03-15 Hana has ⟨14⟩ pens and buys ⟨6⟩.",
        "On 15.03.2024, 3/7/2021 and 03/07/21 she ran ⟨5⟩ km.",
        "On March 5, 2020, on 12 May and on Jan. 3 she sold ⟨8⟩ hats.",
        "On 3/15 she ate ⟨1/4⟩ of a pie.",
        "In 2015 the town had ⟨2000⟩ people, and it grew from 2016 to 2019.",
        "In May ⟨12⟩ girls came.",
        "Am 3. März 2021 um 14.30 Uhr kauft sie ⟨4⟩ Hefte.",
        "El 5 de mayo de 2020 compró ⟨7⟩ libros.",
        "2024年3月15日，他买了⟨6⟩本书。",
        "She works from 9 to 5 pm, or 8:30 to 16:45, for $⟨12⟩ an hour.",
        "The ratio of cats to dogs is ⟨10⟩:⟨45⟩.",
        "What is ⟨100/5⟩ - ⟨10⟩-⟨3⟩-⟨2⟩?",
        "On day 2, Team 4 in Room 12 had ⟨9⟩ COVID-19 tests. Each day ⟨5⟩ of them fail.",
    ],
)
def test_dates_times_and_labels(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Ann scores ⟨80⟩, ⟨90⟩ and ⟨70⟩ on her 3 tests. What is her average?",
        "A prize of $⟨350⟩ is split between 2 friends, Mia and Joe.",
        "He has four dogs. They weigh ⟨10⟩ kg, ⟨12⟩ kg, ⟨25⟩ kg, and ⟨31⟩ kg. Feed the 4 dogs.",
        "She buys 3 things: a pen for $⟨2⟩, a book for $⟨5⟩ and a bag for $⟨9⟩.",
        "The 3 teams (red, blue and green) have ⟨11⟩ players each.",
        "Ann, Ben and Carl are 3 friends who share ⟨24⟩ sweets.",
        "In 2 days, Monday and Tuesday, he reads ⟨30⟩ pages a day.",
        "He ran on Monday, Tuesday and Friday. On each of 3 days he ran ⟨5⟩ km.",
        "A rope has three parts. The first is ⟨4⟩ m, the second ⟨6⟩ m and the third ⟨9⟩ m.",
        "Kim has 2 dogs. One eats ⟨3⟩ cups and the other eats ⟨5⟩.",
        "Of 5 houses, the first four houses have ⟨3⟩ gnomes. What has the fifth house?",
        "Lena hat in 3 Tests ⟨80⟩, ⟨90⟩ und ⟨70⟩ Punkte erreicht.",
        "Un premio de ⟨350⟩ euros se reparte entre 2 amigos, Mia y Joe.",
        "There are 2 tanks. Tank A holds ⟨30⟩ litres, and tank B holds ⟨18⟩.",
        "Tom and Mary buy ⟨2⟩ apples for $⟨3⟩.",
        "He has ⟨3⟩ pens, ⟨4⟩ cups and ⟨2⟩ hats.",
        "If she has ⟨2⟩ cats, how many paws and ears are there?",
    ],
)
def test_the_count_of_what_is_listed(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Amy eats one egg every day. How many eggs does she eat in ⟨12⟩ days?",
        "He buys one pen, 1 cup and 1 more hat for $⟨1⟩ each, and ⟨3⟩ pears.",
        "Sie kauft 1 Apfel und ⟨3⟩ Birnen.",
        "He works ⟨5⟩ days a week. A month has 4 weeks, and there are 12 inches in a foot.",
        "He has ⟨3⟩ $20 bills, and ⟨4⟩ ten-dollar bills.",
        "After 4 years he has $⟨450⟩. In the second, third and fourth-year he doubled it.",
        "A spider has 8 legs. How many legs are on ⟨6⟩ spiders?",
    ],
)
def test_one_before_a_singular_and_facts(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "⟨Lena⟩ kauft ⟨4⟩ Hefte für je ⟨2,50⟩ € und zahlt mit ⟨1.000⟩ €. Was bekommt sie?",
        "Frage: ⟨Roger⟩ hat ⟨5⟩ Dosen, Bälle und Autos. Die Rose kostet ⟨2⟩ Euro. Dann geht er.",
        "⟨María⟩ tiene ⟨5⟩ pelotas. Ella compra ⟨2⟩ tubos más. ¿Cuántas pelotas tiene?",
        "⟨Paul⟩ a ⟨5⟩ balles et ⟨12 500⟩ roses. Elle en donne ⟨2⟩ à ⟨Marie⟩.",
        "Lenas Bruder gibt Lena ⟨3⟩ Äpfel und noch mehr.",
        "⟨Hana⟩ has ⟨2 1/2⟩ cups, $⟨50⟩k and ⟨2⟩ million of them.",
    ],
)
def test_other_languages_and_notations(marked):
    check(marked, kinds=None)


@pytest.mark.parametrize(
    "marked",
    [
        "Step 1: add ⟨14⟩.\nLayer 2: double it, and add ⟨6⟩.",
        'Its sides are ⟨5⟩ and 12. [asy]size(150); label("12", (3, 5)); // Tom [/asy]',
        "How far is $(3, -7)$ from $(⟨8⟩, ⟨5⟩)$? [asy]dot((3,-7));[/asy]",
        "In how many ways can ⟨9⟩ seatings be ranked?",
        r"In base 8, is $324_8$ over ⟨50⟩, and is $15^n$ of degree $4$?",
        r"Let $f(x) = 6x - 13$. Find $f(f(⟨8⟩))$.",
        r"Let $a \star b = 2a + 7b$. What is $⟨7⟩ \star ⟨5⟩$?",
        r"Find the vertex of $f(x) = ⟨2⟩x^2 + ⟨12⟩x$.",
        r"If $g(x) = ⟨11⟩$ and $\sin x = ⟨3⟩ \cos x$, what is $\Delta + ⟨4⟩$?",
        "In ⟨4⟩ minutes, how often is a 5 or a 6 on top, or a $1$?",
        r"What is $1 + 2 + 3 + \cdots + ⟨50⟩$?",
        "An emirp is prime both ways. For example, 73 is one. Find the first after ⟨40⟩.",
    ],
)
def test_labels_drawings_bases_and_definitions(marked):
    check(marked, kinds=None)


@pytest.mark.parametrize(
    "marked",
    [
        "The answer is an integer between 0 and 999. What is ⟨28⟩ * ⟨32⟩?",
        "What is ⟨28⟩ * ⟨32⟩? Give your answer modulo 1000.",
        "Explain in at most 50 words why ⟨28⟩ is even.",
        'Is ⟨28⟩ even? Answer "yes" or "no".',
        "Round ⟨3.456⟩ to two decimals. Express ⟨0.35⟩ as a fraction.",
        "Double a number, and the result is ⟨24⟩. Give the answer to ⟨3⟩ + ⟨4⟩.",
        "What is ⟨40⟩ * ⟨3⟩?\nA) 120\nB) 150\nC) 3",
        r"What is ⟨40⟩ * ⟨3⟩? $\textbf{(A)}\ 120 \qquad \textbf{(B)}\ 150$",
        "Which is larger? (a) ⟨3/4⟩ (b) ⟨2/3⟩",
        "It costs $⟨5⟩. a) What do ⟨4⟩ cost? b) What do ⟨9⟩ cost?",
    ],
)
def test_instructions_and_options(marked):
    check(marked, kinds=None)


def test_two_spellings_of_one_amount_vary_together():
    prompt = "He has 5 boxes. The five boxes hold five cups."
    (slot,) = resolve_slots(Problem(prompt.replace("five cups", "cups")), ["number"])
    filled = fill_prompt(prompt, [slot], ["8"])
    assert filled == "He has 8 boxes. The eight boxes hold five cups."


def test_a_named_number_is_not_part_of_another():
    prompt = "Take 4 cups, 3/4 full, for 4 500 euros at 2,50 € each."
    slots = resolve_slots(Problem(prompt, slots={"4": None, "2,50 €": None}))
    assert fill_prompt(prompt, slots, ["7", "3,10"]) == prompt.replace("4 c", "7 c").replace(
        "2,50", "3,10"
    )


def test_a_number_word_and_an_eponym_are_no_names():
    check(
        "⟨Mary⟩ uses Pascal's triangle. Two seatings are equal if one is turned.", kinds=("name",)
    )
