import json
from contextlib import nullcontext

import pytest

import template_lens as tl
from template_lens import progress
from template_lens.cli.main import main
from tests.models.mock_server import serving
from tests.support.scripted import scripted_model
from tests.support.tiny import save_tiny_model, tiny_model
from tests.support.vocabularies import tiny_tokenizer

QUESTION = "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?"
ANSWER = " Hana has 14 + 23 = 37 marbles. The answer is 37."


def locate(prompt=QUESTION, answer=ANSWER, slots=None, tokenizer="sentencepiece", **options):
    model = tiny_model("llama", tokenizer, options.pop("chat", False))
    return tl.locate(model, tl.Problem(prompt, answer, slots), **options)


def texts(path):
    decode = tiny_tokenizer("sentencepiece").decode
    return [decode([*pair.varied, pair.tokens[1]]) for pair in path.pairs]


def test_the_default_word_is_the_last_computed_one_or_else_the_last_content_word():
    result = locate(variants=3)
    assert (result.word, [path.slot for path in result.paths]) == (6, ["14", "23"])
    result = locate(answer=" She wins 23 and had 14.", variants=3)
    assert (result.word, [path.slot for path in result.paths]) == (5, ["14"])


def test_a_copy_of_a_result_depends_on_that_results_slots():
    result = locate(word=-2, variants=3)
    assert result.word == 12
    assert [place.text for place in result.paths[1].places] == ["23", "23", "37", "is"]


@pytest.mark.parametrize("tokenizer", ["byte", "sentencepiece"])
@pytest.mark.parametrize("chat", [False, True])
def test_pairs_differ_only_at_their_places(tokenizer, chat):
    prompt = "Ravi has 58 beads and wins 96 more. How many beads does Ravi have now?"
    result = locate(prompt, " He has 58 + 96 = 154.", tokenizer=tokenizer, chat=chat)
    for path in result.paths:
        *words, read = path.places
        positions = {position for place in words for position in place.positions}
        assert len({pair.varied for pair in path.pairs}) == len(path.pairs) == 7
        for pair in path.pairs:
            tokens = enumerate(zip(pair.original, pair.varied, strict=True))
            assert set() < {at for at, (own, other) in tokens if own != other} <= positions
            assert read.positions == (pair.read,) == (len(pair.original) - 1,)
            assert pair.tokens[0] != pair.tokens[1]


def test_replacements_that_do_not_line_up_are_left_out():
    result = locate(slots={"14": ["9", "25", "140", "15"]})
    # 15 gives 38, which opens as 37 does.
    assert [text.partition("?")[2] for text in texts(result.paths[0])] == [" Hana has 25 + 23 = 4"]
    assert result.notes[-1] == "Only 1 replacement of 14 lined up."


def test_a_word_is_read_at_the_first_token_that_its_fills_do_not_share():
    result = locate(slots={"14": ["15", "16"]})
    assert [text[-4:] for text in texts(result.paths[0])] == ["= 38", "= 39"]


def test_a_compound_value_lines_up_with_a_plain_one():
    result = locate("Say q-z now.", " q-z", {"q-z": ["xqj"]})
    assert [place.text for place in result.paths[0].places] == ["q-z", "."]


def test_a_slot_with_no_aligned_replacement_gets_a_note_and_only_such_slots_an_error():
    result = locate(slots={"14": ["9"], "23": ["41"]})
    assert [len(path.pairs) for path in result.paths] == [0, 1]
    assert any(note.startswith("No replacement of 14 lines up") for note in result.notes)
    with pytest.raises(tl.TemplateLensError, match="No replacement of 14 lines up"):
        locate(slots={"14": ["9"]})


def test_a_given_answer_does_not_run_into_the_prompt():
    def answer(prompt, answer):
        return locate(prompt, answer, {"58": ["61"]}, variants=2).answer

    assert answer("The word after 58 is", "58") == answer("The word after 58 is", " 58") == " 58"
    assert answer("The word after 58 is (", "58") == "58"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"word": 1}, r"Word 1, 'has', is template.*6 \(37\)"),
        ({"word": 14}, "14 words, from 0"),
        ({"word": "37"}, "it is an index"),
        ({"word": True}, "it is an index"),
        ({"answer": " Hana has 14 + 23 = 1905.", "word": 6}, "is in doubt"),
        ({"answer": " Who knows?"}, "No word of the answer can be located"),
        ({"variants": 1}, "at least two"),
    ],
)
def test_a_word_that_cannot_be_located_is_refused(options, message):
    with pytest.raises(tl.TemplateLensError, match=message):
        locate(**options)


def test_the_progress_bar_ends_full(monkeypatch):
    done, totals = [], []
    monkeypatch.setattr(
        progress, "bar", lambda name, total: totals.append(total) or nullcontext(done.append)
    )
    locate(slots={"14": ["17", "19"], "23": ["9"]})
    assert totals == [sum(done)] != [0]


def test_a_served_model_is_refused():
    with serving() as server, pytest.raises(tl.TemplateLensError, match="A server does not show"):
        tl.locate(tl.load_model(server.address), tl.Problem(QUESTION))


def test_a_model_with_no_network_is_refused():
    with pytest.raises(tl.TemplateLensError, match="locate needs the network itself"):
        tl.locate(scripted_model(lambda text: ""), tl.Problem(QUESTION, ANSWER))


@pytest.mark.real_model
def test_a_word_of_the_models_own_answer(distilgpt2):
    problem = tl.Problem("Code: 58. Code: 58. Code:")
    result = tl.locate(distilgpt2, problem, max_new_tokens=1, variants=3)
    assert (result.answer, result.answer_by) == (" 58", "model")
    assert result.paths[0].shift > 2


def test_the_command_saves_a_result_that_loads(tmp_path, capsys):
    model, path = (
        save_tiny_model(tmp_path / "model", tokenizer="sentencepiece"),
        tmp_path / "a.json",
    )
    with pytest.raises(SystemExit) as stop:
        main(["locate", QUESTION, "--answer", ANSWER, "--word=4", f"--model={model}", f"-o{path}"])
    assert not stop.value.code and "Where “23” comes from" in capsys.readouterr().out
    saved, result = json.loads(path.read_text()), tl.load_result(path)
    assert (saved["kind"], saved["word"]) == ("location", 4)
    assert result.to_dict() == saved and result.paths == locate(word=4).paths
    saved["paths"][0]["places"][0]["effects"].pop()
    path.write_text(json.dumps(saved))
    with pytest.raises(tl.TemplateLensError, match="damaged"):
        tl.load_result(path)
