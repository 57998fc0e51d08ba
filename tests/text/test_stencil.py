import pytest

from template_lens.errors import TemplateLensError
from template_lens.text.english.lexicon import common_words
from template_lens.text.stencils.stencil import Stencil, built_in_names, draw

NUMBERS = {"a": {"min": 2, "max": 40}, "b": {"min": 10, "max": 90}}
ROSES = Stencil(
    "There were {a} roses. {name} cut more, and now there are {b}.",
    "{name} cut {b} - {a} = {b - a} roses.",
    {**NUMBERS, "name": {"kind": "name"}},
    require=["b > a"],
)


def written(answer, **values):
    slots = {name: {"choices": [value]} for name, value in values.items()}
    return draw(Stencil("Go.", answer, slots), 1).answer(0)


def test_words_are_aligned_and_know_their_slots():
    drawn = draw(ROSES, 30)
    assert [word.slots for word in drawn.answer_words] == [
        ("name",), (), ("b",), (), ("a",), (), ("a", "b"), (), ()
    ]  # fmt: skip
    for index, values in enumerate(drawn.values):
        a, b, name = values["a"], values["b"], values["name"]
        assert b > a
        assert drawn.answer(index) == f"{name} cut {b} - {a} = {b - a} roses."
        assert drawn.prompt(index) == ROSES.prompt.format(**values)
        assert drawn.answer_words[6].fills[index] == f" {b - a}"


def test_a_seed_fixes_the_variants_and_more_of_them_start_alike():
    assert draw(ROSES, 20, seed=3).values[:5] == draw(ROSES, 5, seed=3).values
    assert draw(ROSES, 5, seed=3).values != draw(ROSES, 5, seed=-3).values


def test_variants_repeat_only_when_the_choices_run_out():
    drawn = draw(Stencil("{x}?", "{x}", {"x": ["p", "q", "r"]}), 6)
    assert sorted(drawn.answer_words[0].fills[:3]) == ["p", "q", "r"]
    assert sorted(drawn.answer_words[0].fills[3:]) == ["p", "q", "r"]


@pytest.mark.parametrize(("name", "content"), [("last-letter", 10), ("last-letter-list", 14)])
@pytest.mark.parametrize("rule", ["default", "paper"])
def test_the_papers_stencils_have_its_content_words(name, content, rule):
    drawn = draw(Stencil.load(name), 10, word_rule=rule)
    assert sum(word.hole for word in drawn.answer_words) == content
    for index, values in enumerate(drawn.values):
        words = list(values.values())
        assert len(set(words)) == 4
        assert set(words) <= set(common_words(5000))
        assert drawn.answer(index).startswith("1. ")
        assert drawn.answer(index).endswith(f" is {''.join(word[-1] for word in words)}.")


@pytest.mark.parametrize("name", built_in_names())
def test_in_every_built_in_the_holes_and_only_the_holes_vary(name):
    for word in draw(Stencil.load(name), 12).answer_words:
        assert (len(set(word.fills)) > 1) == word.hole


def test_a_hole_is_one_word_whatever_fills_it():
    drawn = draw(Stencil("{x}", "In {x}, {x}{x}.", {"x": ["New York", "3/4"]}), 2)
    assert [set(word.fills) for word in drawn.answer_words] == [
        {"In"}, {" New York", " 3/4"}, {","}, {" New YorkNew York", " 3/43/4"}, {"."}
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("answer", "values", "text"),
    [
        ("{{{a}}} {{a}}", {"a": 4}, "{4} {a}"),
        ("{a / 2} {a / 8} {a / 3}", {"a": 4}, "2 0.5 1.3333333333"),
        ("{a + 0.2} {a * 3 == 0.3}", {"a": 0.1}, "0.3 True"),
        ("{a / 100:.2f} {a * 1000:,} {a * 10}", {"a": 250}, "2.50 250,000 2500"),
        ("{w[-1]} {w[1:]} {w[::-1].upper()} {len(w)}", {"w": "cat"}, "t at TAC 3"),
        ("{p.items} {p.count + 1}", {"p": {"items": "pens", "count": 2}}, "pens 3"),
        ("{'}' if a in (1, 2) else 'no'}", {"a": 2}, "}"),
        ("{', '.join(sorted(xs))} {max(xs)}", {"xs": [3, 1, 2]}, "1, 2, 3 3"),
        ("{max + max(max, 5)}", {"max": 2}, "7"),
    ],
)
def test_holes_are_written_exactly(answer, values, text):
    assert written(answer, **values) == text


@pytest.mark.parametrize(
    ("hole", "cause"),
    [
        ("{c}", "'c' is not a slot"),
        ("{a +}", "not an expression"),
        ("{}", "not an expression"),
        ("{a", "no partner"),
        ("}", "no partner"),
        ("{2}", "uses no slot"),
        ("{open(w)}", "not a function"),
        ("{w.__class__}", "not allowed"),
        ("{w.zfill(a)}", "not a record's field"),
        ("{[x for x in w]}", "not allowed"),
        ("{a << a}", "not allowed"),
        ("{a / (a - 9)}", "divides by zero when a = 9"),
        ("{w[a]}", "out of range"),
        ("{w + a}", "when a = 9, w = 'cat'"),
        ("{a ** a ** a}", "over 100 digits"),
        ("{round(a, -999999999)}", "over 100 digits"),
        ("{w * 10 ** 12}", "over 10,000 characters"),
        ("{(w * 3000).replace('a', w * 3000)}", "over 10,000 characters"),
        ("{[a] * 10 ** 12}", "two numbers"),
        ("{'%999999999999d' % a}", "two numbers"),
        ("{" + "a + " * 200 + "a}", "shorter expression"),
        ("{w[:0]}", "blank"),
        ("{w.upper}", "not a text or a number"),
    ],
)
def test_a_bad_hole_is_refused_with_its_place(hole, cause):
    with pytest.raises(
        TemplateLensError, match="in the answer of the stencil, line 2, column 4"
    ) as e:
        written(f"First\nso {hole} it is.", a=9, w="cat")
    assert cause in str(e.value)


def test_the_condition_that_cannot_be_met_is_named():
    stencil = Stencil("{a} {b}", "{a}", NUMBERS, require=["a == 5", "b > 1000", "b > a"])
    with pytest.raises(TemplateLensError, match=r"'b > 1000' in `require`.*cannot be met"):
        draw(stencil, 2)


@pytest.mark.parametrize(
    "slot", [{"min": 5, "max": 2}, {"min": 0.5, "max": 2}, {"kind": "verb"}, {"choices": []}, 7]
)
def test_a_bad_slot_is_named(slot):
    with pytest.raises(TemplateLensError, match="Slot 'a'"):
        Stencil("{a}", "{a}", {"a": slot})


def test_a_file_gives_the_same_stencil_as_python(tmp_path):
    path = tmp_path / "roses.toml"
    path.write_text(
        f'\ufeffprompt = "{ROSES.prompt}"\nanswer = "{ROSES.answer}"\nrequire = ["b > a"]\n'
        '[slots]\na = { min = 2, max = 40 }\nb = { min = 10, max = 90 }\nname = { kind = "name" }',
        encoding="utf-8",
    )
    assert draw(Stencil.load(path), 4) == draw(ROSES, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "last-letter-list"),
        ("prompt = ", "cannot be read"),
        ("question = 'x'", "unknown key 'question'"),
        ("prompt = 'x'", "answer of the stencil .* is missing"),
        ("prompt = 'x'\nanswer = 'y'", "no table of slots"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, cause):
    path = tmp_path / "mine.toml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(TemplateLensError, match=cause):
        Stencil.load(path)


def test_a_costly_condition_is_given_up_after_few_draws():
    stencil = Stencil("{w}", "{w}", {"w": ["cat", "dog"]}, require=["sorted(w * 1500) == 0"])
    with pytest.raises(TemplateLensError, match=r"0 of \d{1,3} draws"):
        draw(stencil, 2)
