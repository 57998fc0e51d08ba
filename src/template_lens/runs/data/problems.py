"""A data set, as a stream of named problems."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.runs.data import values
from template_lens.runs.data.chat import Exchange, last_exchange
from template_lens.runs.data.columns import SOLUTION_NAMES, is_chat, look_up, plain_name, unpacked
from template_lens.runs.data.layout import Columns, Layout, find_layout
from template_lens.runs.data.rows import Row, Source
from template_lens.runs.data.sources import open_source
from template_lens.runs.storing.records import Entry, Fault
from template_lens.text.problem import Problem

Fields = Mapping[str, Any]


@dataclass(frozen=True)
class DataSet:
    source: Source
    layout: Layout

    @property
    def name(self) -> str:
        return self.source.name

    def columns(self) -> dict[str, str]:
        return self.layout.paths()

    def notes(self) -> list[str]:
        """What was guessed, for the user to check."""
        paths = ", ".join(f"{part} from {path!r}" for part, path in self.layout.paths().items())
        notes = [*self.source.notes, f"Reading {paths}.", *self.layout.notes]
        if self.layout.harness:
            notes.append("This is an lm-evaluation-harness log: each problem is read once.")
        return notes

    def entries(self) -> Iterator[Entry]:
        return _numbered_copies(self._entries())

    def _entries(self) -> Iterator[Entry]:
        first_filter: dict[str, str] = {}
        for row in self.source.rows():
            entry = _entry(row, self.layout)
            if self.layout.harness and not isinstance(row.fields, Fault):
                used = str(row.fields.get("filter"))
                if first_filter.setdefault(entry.name, used) != used:
                    continue
            yield entry


@dataclass(frozen=True)
class GivenProblems:
    """Problems from Python. They are taken to the letter."""

    problems: Sequence[Problem]
    name = "the given problems"

    def notes(self) -> list[str]:
        return []

    def columns(self) -> dict[str, str]:
        return {}

    def entries(self) -> Iterator[Entry]:
        return _numbered_copies(
            Entry(name=_name(None, problem.prompt), line=line, **vars(problem))
            for line, problem in enumerate(self.problems, 1)
        )


def open_data(
    data: object, named: Columns | None = None, config: str | None = None, split: str | None = None
) -> DataSet | GivenProblems:
    """`data` is a path, a Hub name, Problems, or rows such as a DataFrame's."""
    named = named or Columns()
    if isinstance(data, str | os.PathLike):
        source = open_source(os.fspath(data), config, split, named.question)
        return DataSet(source, find_layout(source, named))
    if config or split:
        raise TemplateLensError("config and split are for Hub data sets. Leave them out.")
    items = _items(data)
    if all(isinstance(item, Problem) for item in items):
        if named != Columns():
            raise TemplateLensError("Problems have no columns. Leave out the column options.")
        return GivenProblems(items)
    if not all(isinstance(item, Mapping) for item in items):
        found = ", ".join(sorted({type(item).__name__ for item in items}))
        raise TemplateLensError(
            f"The data holds items of these types: {found}. Give only Problems, or only rows such "
            'as {"question": "...", "answer": "..."}.'
        )
    source = Source("the given rows", lambda: starmap(Row, enumerate(items, 1)))
    return DataSet(source, find_layout(source, named))


def _items(data: object) -> list[Any]:
    if isinstance(data, Problem):
        return [data]
    if hasattr(data, "columns") and hasattr(data, "to_json"):
        # A DataFrame's own JSON has null for every kind of gap, and lists for arrays.
        data = json.loads(data.to_json(orient="records", double_precision=15))
    if not isinstance(data, Iterable) or isinstance(data, Mapping | bytes):
        raise TemplateLensError(
            f"The data is a {type(data).__name__}. Give a file, a Hub data set's name, or a list "
            "of Problems."
        )
    if not (items := list(data)):
        raise TemplateLensError("The data is empty. Give at least one problem.")
    return items


def _numbered_copies(entries: Iterable[Entry]) -> Iterator[Entry]:
    seen: Counter[str] = Counter()
    for entry in entries:
        seen[entry.name] += 1
        count = seen[entry.name]
        yield entry.model_copy(update={"name": f"{entry.name}-{count}"}) if count > 1 else entry


def _name(problem_id: str | None, question: str) -> str:
    """Letters and digits that a person can recognise, and a digest that keeps problems apart."""
    words = re.findall("[a-z0-9]+", (problem_id or question)[:32].lower())
    digest = hashlib.sha256(json.dumps([problem_id, question]).encode()).hexdigest()
    return "-".join([*(words or ["problem"]), digest[:10]])


def _entry(row: Row, layout: Layout) -> Entry:
    if isinstance(row.fields, Fault):
        return Entry(name=_name(None, ""), line=row.line, fault=row.fields)
    problem_id = None
    try:
        problem_id = _id(row.fields, layout.columns.id)
        parts = _parts(row.fields, layout)
    except TemplateLensError as error:
        parts = {"prompt": "", "fault": Fault(reason=error.reason, message=str(error))}
    return Entry(name=_name(problem_id, parts["prompt"]), id=problem_id, line=row.line, **parts)


def _parts(fields: Fields, layout: Layout) -> dict[str, Any]:
    asked = _question(fields, layout.columns.question)
    if not asked.question:
        raise TemplateLensError(
            f"The row has nothing in {layout.paths()['question']!r}. Give it a question, or "
            "remove it.",
            "no question",
        )
    answer, solution = _answer_and_solution(fields, layout)
    return {
        "prompt": asked.question,
        "prefix": _prefix(fields, layout.others.get("prefix")) + asked.prefix,
        "system": asked.system or _text(fields, layout.others.get("system")),
        "slots": _slots(fields, layout.others.get("slots")),
        "answer": answer,
        "solution": values.as_solution(solution, layout.decimal_comma),
        "parent": _id(fields, layout.others.get("parent")),
    }


def _question(fields: Fields, paths: tuple[str, ...]) -> Exchange:
    if is_chat(turns := unpacked(look_up(fields, paths[0]))):
        return last_exchange(turns, paths[0])
    return Exchange(" ".join(filter(None, (_text(fields, path) for path in paths))))


def _answer_and_solution(fields: Fields, layout: Layout) -> tuple[str | None, str | None]:
    path, solution_path = layout.columns.answer, layout.columns.solution
    solution = _text(fields, solution_path)
    solution = solution and (values.split_final_line(solution)[1] or solution)
    if path is None:
        return None, solution
    turns = unpacked(look_up(fields, path))
    written = last_exchange(turns, path).reply if is_chat(turns) else _text(fields, path)
    answer = values.without_notes(written or "")
    is_gold = plain_name(path.rpartition(".")[2]) in SOLUTION_NAMES
    if layout.harness and not is_gold:
        # The value that a logged model ended on is its claim, never the solution.
        return answer or None, solution
    reasoning, final = values.split_final_line(answer)
    if is_gold and final is None and values.is_final_value(answer):
        reasoning, final = "", answer
    return reasoning or None, solution if solution_path and not is_gold else solution or final


def _text(fields: Fields, path: str | None) -> str | None:
    return values.as_text(look_up(fields, path), path) if path else None


def _id(fields: Fields, path: str | None) -> str | None:
    return values.as_id(look_up(fields, path), path) if path else None


def _prefix(fields: Fields, path: str | None) -> str:
    """A prefix keeps the white space at its end, which parts it from the prompt."""
    text = _text(fields, path)
    if path is None or text is None:
        return ""
    cell = str(look_up(fields, path))
    return text + cell[len(cell.rstrip()) :]


def _slots(fields: Fields, path: str | None) -> dict[str, tuple[str, ...] | None] | None:
    cell = unpacked(look_up(fields, path)) if path else None
    if path is None or not cell:
        return None
    if isinstance(cell, list) and all(isinstance(text, str | int | float) for text in cell):
        cell = dict.fromkeys(map(str, cell))
    if not isinstance(cell, dict) or not all(isinstance(v, list | None) for v in cell.values()):
        raise TemplateLensError(
            f'{path} should look like {{"Mary": ["Susan", "Priya"], "6": null}}. Mend it, or '
            "remove it to have the slots found.",
            "bad slots",
        )
    return {
        values.checked(text, path): choices and tuple(values.checked(str(c), path) for c in choices)
        for text, choices in cell.items()
    }
