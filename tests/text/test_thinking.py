import pytest

from template_lens.text.thinking import close_thinking, is_mark, reply_of, with_thinking

ANALYSIS = "<|channel|>analysis<|message|>"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
OPENED = "assistant\n<think>\n"


@pytest.mark.parametrize(
    ("answer", "context", "reply"),
    [
        ("<think>1</think>2", "", "2"),
        ("1</think>2", OPENED, "2"),
        ("1</think>2", "", "2"),
        ("\n<think>never done", "", ""),
        ("Sure.\n<think>never done", "", ""),
        ("never done", OPENED, ""),
        ("<think>1</think>2\n<think>3</think>4", "", "4"),
        ("<think>1</think>2</think>", "", "2</think>"),
        ("plain", "<think>\n</think>\n", "plain"),
        ("The <think> tag opens it.", "", "The <think> tag opens it."),
        ("[THINK]1[/THINK]2", "", "2"),
        ("<|channel>thought\n1<channel|>2", "", "2"),
        (f"{ANALYSIS}1{FINAL}2", "", "2"),
        (f"{ANALYSIS}1", "", ""),
        (f"{ANALYSIS}1<|end|><|start|>assistant<|channel|>fin", "", ""),
        (f"{ANALYSIS}1<|end|><|start|>assistant<|channel|>commentary to=x<|message|>2", "", ""),
        ("<|channel|>anal", "", ""),
        ("<|channel|>final<|message|>2", "", "2"),
        ("1", f"assistant{ANALYSIS}", ""),
        ("analysisWe add.assistantfinal2", "", "2"),
        ("analysisWe add.", "", ""),
        ("analysis shows 2", "", "analysis shows 2"),
    ],
)
def test_the_reply_follows_the_thinking(answer, context, reply):
    assert reply_of(answer, context) == reply


@pytest.mark.parametrize(
    ("opening", "context"),
    [("1", OPENED), ("<think>1", ""), (f"{ANALYSIS}1", ""), ("<think>1</think>", ""), ("", "")],
)
def test_closing_the_thinking_opens_the_reply(opening, context):
    assert reply_of(f"{opening}{close_thinking(opening, context)}2", context).strip() == "2"


@pytest.mark.parametrize(
    ("thinking", "reply", "answer"),
    [
        ("Add.", "37", "<think>\nAdd.\n</think>\n\n37"),
        ("<think>Add.</think>", "37", "<think>\nAdd.\n</think>\n\n37"),
        ("Add.", "<think>Add.</think>37", "<think>Add.</think>37"),
        ("Add.", None, "<think>\nAdd."),
        (" ", "37", "37"),
    ],
)
def test_logged_reasoning_becomes_one_block(thinking, reply, answer):
    assert with_thinking(thinking, reply) == answer


def test_marks_are_told_from_words():
    assert all(map(is_mark, ["\n</think>", ANALYSIS, FINAL, "<|im_end|>", "<end_of_turn>"]))
    assert not any(map(is_mark, ["think", "<", "<b>", "<x|", "final"]))
