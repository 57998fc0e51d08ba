import pytest

from template_lens.errors import TemplateLensError
from template_lens.text.levels.labelled import aligned, class_of, combine
from template_lens.text.levels.sample import Sample, align
from tests.analysis.rules import labelled

BASE = labelled("add x/2 3/3 | so 3/3")


@pytest.mark.parametrize(
    ("other", "levels"),
    [
        ("add x/2 3/3 | so 3/3", [1, 2, 3]),
        ("add x/2 4/3 | so 4/3", [1, 2]),
        ("add x/2 4/4 | so 4/3", [1, 2]),
        ("add y/2 3/3 | so 3/3", [1]),
        ("add x/3 3/2 | so 3/3", [1]),
        ("add x 3/3 | so 3/3", []),
        ("try x/2 3/3 | so 3/3", []),
        ("add x/2 3/3 | so 3/3 .", []),
        ("add x/2 3/3 so | 3/3", []),
    ],
)
def test_definition_6(other, levels):
    assert [k for k in (1, 2, 3) if aligned(BASE, labelled(other), k)] == levels
    assert [k for k in (1, 2, 3) if aligned(labelled(other), BASE, k)] == levels


def test_the_combined_sequence_takes_level_k_from_sample_k():
    samples = [labelled(f"a{n} b{n}/2 | c{n}/3 d{n}") for n in (1, 2, 3)]
    assert combine(samples) == labelled("a1 b2/2 | c3/3 d1")
    with pytest.raises(TemplateLensError, match=r"samples \(2\).*levels \(3\)"):
        combine(samples[:2])


@pytest.mark.parametrize(
    ("word", "position", "level"),
    [
        (" pens", 8, 4),
        (" 1", 7, 5),  # a wrong number, though the template has a "1"
        (" al", 6, 2),
        (" has", 8, 1),
        (" 99", 6, 5),
        (" cups", 8, 4),
        (" Bo", 5, 2),
        (" the", 5, 1),
        ("!", 8, 1),
        ("", 8, 1),
    ],
)
def test_the_class_of_a_written_word(word, position, level):
    sample = labelled("1 Al/2 has 3/3 pens/4 | Al/2 has 6/5 pens/4")
    assert class_of(word, sample, position) == level


def test_samples_are_cut_into_words_where_they_have_as_many():
    first, second = align(
        [
            Sample(["Add ", ("3", 2), " up."], ["It is ", ("3", 2), ("!", 2)]),
            Sample(["Now sum ", ("40", 2), " here!"], ["We get ", ("40.", 2), "\n"]),
        ]
    )
    assert first.words == ("Add", " 3", " up", ".", "It", " is", " 3!")
    assert second.words == ("Now sum", " 40", " here", "!", "We", " get", " 40.\n")
    assert first.levels == second.levels == (1, 2, 1, 1, 1, 1, 2)
    assert first.prompt_length == 4


@pytest.mark.parametrize(
    ("other", "named"),
    [
        (Sample(["Add ", ("4", 3)], [("4", 2)]), "'4'"),
        (Sample(["Add ", ("4", 2)], [("4", 2), " apples"]), "'apples'"),
        (Sample("Add", [("4", 2)]), "'4'"),
    ],
)
def test_samples_that_are_not_aligned_get_an_error_that_names_the_word(other, named):
    with pytest.raises(TemplateLensError, match=f"sample 2 has {named}"):
        align([Sample(["Add ", ("3", 2)], [("3", 2)]), other])


@pytest.mark.parametrize("answer", ["", " ", [], None, [("a", 0)], [(2, "a")], [3], ("a", 2)])
def test_a_malformed_sample_is_refused(answer):
    with pytest.raises(TemplateLensError, match="sample's answer"):
        Sample("Add", answer)
