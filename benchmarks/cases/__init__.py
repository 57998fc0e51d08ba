"""Model-labelled cases: which words of an answer are content, and on which slots they depend."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.text.problem import Problem

SETS = ("gsm8k", "hard")
SPLITS = ("tuning", "held-out")

_MARK = re.compile(r"\[\[([^|]+?)\|(.+?)\]\]")
_CALCULATOR_NOTE = re.compile(r"<<.*?>>")


class Content(NamedTuple):
    """A content word: its span in the answer, without leading space, and its slots' ids."""

    start: int
    end: int
    slots: tuple[str, ...]


@dataclass(frozen=True)
class Case:
    id: str
    problem: Problem
    content: tuple[Content, ...]

    @property
    def answer(self) -> str:
        return self.problem.answer or ""


def load_cases(name: str, split: str, data: Path | None = None) -> list[Case]:
    """One half of a set. The `gsm8k` set holds no text, so it needs GSM8K's training file."""
    rows = _read_lines(Path(__file__).with_name(f"{name}-{split}.jsonl"))
    if name == "hard":
        return [marked_case(row) for row in rows]
    if data is None or not data.is_file():
        raise TemplateLensError(
            "The gsm8k cases need GSM8K's train.jsonl, or its first lines. "
            "Give its path with --data, or use --set hard."
        )
    problems = _read_lines(data)
    return [_gsm8k_case(row, problems) for row in rows]


def marked_case(row: dict[str, Any]) -> Case:
    """A case whose answer marks each content word as `[[text|slot,slot]]`."""
    lead, *pieces = _MARK.split(row["marked"])
    answer, content = lead, []
    for text, slots, after in zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=True):
        content.append(Content(len(answer), len(answer) + len(text), tuple(slots.split(","))))
        answer += text + after
    return Case(row["id"], Problem(row["prompt"], answer, row["slots"]), tuple(content))


def _gsm8k_case(row: dict[str, Any], problems: Sequence[dict[str, Any]]) -> Case:
    line = row["line"]
    source = problems[line - 1] if line <= len(problems) else {}
    question = source.get("question", "")
    answer = _CALCULATOR_NOTE.sub("", source.get("answer", "")).partition("\n####")[0]
    if zlib.crc32((question + answer).encode()) != row["crc32"]:
        raise TemplateLensError(
            f"Line {line} of the data is not the problem that was labelled. "
            "Use GSM8K's train.jsonl as published, or its first lines."
        )
    ids = [_slot_id(question, spans) for spans in row["slots"]]
    content = tuple(
        Content(start, end, tuple(ids[slot] for slot in slots))
        for start, end, slots in row["content"]
    )
    return Case(f"gsm8k-{line}", Problem(question, answer, dict.fromkeys(ids)), content)


def _slot_id(question: str, spans: Sequence[Sequence[int]]) -> str:
    """The name that selects these spans: their text, or "4#2" for the second "4" alone."""
    start, end = spans[0]
    text = question[start:end]
    whole_word = rf"(?<![\w/])(?<!\d[.,]){re.escape(text)}(?![\w/]|[.,]\d)"
    starts = [match.start() for match in re.finditer(whole_word, question)]
    return text if len(starts) == len(spans) else f"{text}#{starts.index(start) + 1}"


def _read_lines(path: Path) -> list[dict[str, Any]]:
    try:
        with path.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines if line.strip()]
    except ValueError as error:
        raise TemplateLensError(f"{path} is not JSON Lines: {error}") from None
