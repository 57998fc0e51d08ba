from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.text.arithmetic.notation import ENGLISH, Notation, notation_of
from template_lens.text.arithmetic.numbers import (
    decimal_places,
    find_numbers,
    number_in,
    parse_number,
    spell_like,
)
from template_lens.text.english.language import is_english
from template_lens.text.words import split_words

COMMA = Notation(",", spaced=True, english=False)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Lena kauft 4 Hefte für je 2,50 €.", {"4": 4, "2,50": "2.5"}),
        ("Ein Rad kostet 1.000,50 € und wiegt 1,125 kg.", {"1.000,50": "1000.5", "1,125": "1.125"}),
        ("Die Stadt hat 1.250 Häuser und baut weitere.", {"1.250": 1250}),
        ("The town has 1,250 houses and 1.250 km of road.", {"1,250": 1250, "1.250": "1.25"}),
        ("La casa cuesta 80,000 pesos y pesa 2.5 toneladas.", {"80,000": 80000, "2.5": "2.5"}),
        ("A pen costs 2,50 euros, and the box holds 1.200.", {"2,50": "2.5", "1.200": 1200}),
        ("Compute 2,50 + 3,75.", {"2,50": "2.5", "3,75": "3.75"}),
        ("What is (1,2) + (3,4)?", {"1": 1, "2": 2, "3": 3, "4": 4}),
        ("A car costs 12 500 euros.", {"12 500": 12500}),
        ("Il paie 1\u202f250,75 € pour le vélo.", {"1\u202f250,75": "1250.75"}),
        ("It costs CHF 1'250.50 in the shop.", {"1'250.50": "1250.5"}),
        ("She has Rs 12,34,567 in the bank.", {"12,34,567": 1234567}),
        ("The fee is 1,00,000.", {"1,00,000": 100000}),
        (r"What is $1{,}250 + 3\,000$?", {"1{,}250": 1250, r"3\,000": 3000}),
        (r"What is $9,\!360.5 + 2$?", {r"9,\!360.5": "9360.5", "2": 2}),
        (r"Berechne $2{,}5 + 1{,}125$.", {"2{,}5": "2.5", "1{,}125": "1.125"}),
        ("مع سلمى ٥٤ كرة و ٢٫٥ لتر", {"٥٤": 54, "٢٫٥": "2.5"}),
        ("他有１２个苹果和1,200个梨", {"１２": 12, "1,200": 1200}),
        ("She has 2 1/2 cups, 3½ eggs and ¾ of a pie.", {"2 1/2": "2.5", "3½": "3.5", "¾": "3/4"}),
        ("What is the sum of 1,2,3?", {"1": 1, "2": 2, "3": 3}),
        ("Addiere die Zahlen 1,2,3 und dann 4,5.", {"1": 1, "2": 2, "3": 3, "4,5": "4.5"}),
        ("What is the sum of 10,20,300?", {"10": 10, "20": 20, "300": 300}),
        ("Add the numbers 100,200,30.", {"100": 100, "200": 200, "30": 30}),
        ("How far is (3,4) from the origin?", {"3": 3, "4": 4}),
        ("Sort these: 12 500 7", {"12": 12, "500": 500, "7": 7}),
        ("Add these: 100 200 300", {"100": 100, "200": 200, "300": 300}),
        (
            "She buys 2 500 ml bottles and 3 100-page books.",
            {"2": 2, "500": 500, "3": 3, "100": 100},
        ),
        ("Er hat fünf Bälle und isst zwei Drittel von zehn.", {"fünf": 5, "zehn": 10}),
        ("Tiene treinta y dos libros y compra once más. ¿Cuántos hay?", {"once": 11}),
        ("Il a vingt-cinq billes et six sacs. Combien ?", {"six": 6}),
        ("Ele tem três dos livros em casa.", {"três": 3}),
        ("Kupił ten rower za 300 złotych.", {"300": 300}),
    ],
)
def test_a_number_is_found_whole_by_its_problem_s_notation(text, numbers):
    notation = notation_of(text)
    found = {number.text: number.value for number in find_numbers(text, notation)}
    assert found == {spelling: Fraction(value) for spelling, value in numbers.items()}
    assert set(numbers) <= {word.strip() for word in split_words(text, notation=notation)}


def test_the_answer_decides_only_where_the_prompt_does_not():
    assert notation_of("Wie viel ist die Hälfte von 5?", "Das ist 2.5").decimal == "."
    assert notation_of("Wie viel ist die Hälfte von 5?", "Das ist gut").decimal == ","
    assert notation_of("Wie viel ist die Hälfte von 2,5?", "Das ist 1.25").decimal == ","


@pytest.mark.parametrize(
    ("value", "example", "notation", "text"),
    [
        ("2431.55", "1.020,75", COMMA, "2.431,55"),
        ("10.5", "10", COMMA, "10,5"),
        ("1.125", "2.50", COMMA, "1,125"),
        (13100, "12 800", ENGLISH, "13 100"),
        (5000, "1.000.000", ENGLISH, "5000"),
        (98765432, "1,00,000", ENGLISH, "9,87,65,432"),
        (2500, r"1\,000", ENGLISH, r"2\,500"),
        (12500, r"9,\!360", ENGLISH, r"12,\!500"),
        (58, "٣١", ENGLISH, "٥٨"),
        ("9.5", "5 1/2", ENGLISH, "9 1/2"),
        ("1200.65", "5 1/2", ENGLISH, "1200 13/20"),
        (10, "5 1/2", ENGLISH, "10"),
        ("7.25", "3½", ENGLISH, "7¼"),
        (7_500_000, "2 million", ENGLISH, "7.5 million"),
        (70_000, "50k", ENGLISH, "70k"),
        ("0.0000012", "0", ENGLISH, "0.0000012"),
    ],
)
def test_a_value_is_written_in_its_example_s_spelling(value, example, notation, text):
    assert spell_like(Fraction(value), example, notation) == text
    assert parse_number(text, notation) == Fraction(value)


SPELLINGS = ["1", "1,000", "1.000", "2,50", "2.50", "1.000,5", "1,000.5", "1 000", "1'000", "১২"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.integers(0, 10**9),
    st.integers(0, 4),
    st.sampled_from([*SPELLINGS, "1,00,000", "1.000.000", "1,000,000", "1{,}000", "2{,}5"]),
    st.sampled_from([ENGLISH, COMMA]),
)
def test_what_is_written_reads_back_in_any_notation(units, places, example, notation):
    value = Fraction(units, 10**places)
    assert parse_number(spell_like(value, example, notation), notation) == value


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("2 million people", 10**6),
        ("two dozen eggs", 12),
        ("earns $50k a year", 1000),
        ("a $3.5M house", 10**6),
        ("3 Mio. Euro", 10**6),
        ("有5万人", 10**4),
        ("runs 5m", 1),
        ("solve $5k + 1$", 1),
        ("5 millimetres", 1),
    ],
)
def test_a_scale_word_multiplies_its_number(text, scale):
    assert find_numbers(text)[0].scale == scale


def test_a_named_amount_includes_its_scale():
    assert number_in("$50k") == 50_000
    assert number_in("two million") == 2_000_000
    assert number_in("5m") is None


def test_decimal_places_follow_the_notation():
    assert [decimal_places("1.250", notation) for notation in (ENGLISH, COMMA)] == [3, 0]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Tom buys 5 apples, eats 2 apples. Apples left?", True),
        (r"Solve $\frac{x}{2} = 4$.", True),
        ("3 + 4", True),
        ("Tom hat 5 Äpfel und isst 2. Was bleibt?", False),
        ("Roger a 5 balles de tennis. Il achète 2 autres balles.", False),
        ("Tom heeft 5 appels of peren. Hoeveel is dat in totaal?", False),
        ("他有3个苹果", False),
    ],
)
def test_english_is_told_from_other_languages(text, english):
    assert is_english(text) == english
