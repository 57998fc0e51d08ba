"""From a row to its problems: one for each answer that the row holds."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.runs.data import choices, columns, harness, solutions, values
from template_lens.runs.data.chat import Exchange, last_exchange
from template_lens.runs.data.columns import chat_in, last_name, look_up, unpacked
from template_lens.runs.data.escapes import lost_backslash
from template_lens.runs.data.layout import Layout
from template_lens.runs.data.replies import Reply, is_response, replies_in, was_cut_off
from template_lens.runs.data.rows import Row
from template_lens.runs.storing.records import Entry, Fault

Fields = Mapping[str, Any]
# Takes the kind of a remark on the row, and the remark.
Remark = Callable[[str, str], None]

_CHAT_MARKUP = re.compile(r"<[|｜]|\[INST\]|<start_of_turn>")


def name_of(problem_id: str | None, question: str) -> str:
    """Letters and digits that a person can recognise, and a digest that keeps problems apart."""
    words = re.findall("[a-z0-9]+", (problem_id or question)[:32].lower())
    digest = hashlib.sha256(json.dumps([problem_id, question]).encode()).hexdigest()
    return "-".join([*(words or ["problem"]), digest[:10]])


def entries_of(row: Row, layout: Layout, remark: Remark) -> list[Entry]:
    if isinstance(row.fields, Fault):
        return [Entry(name=name_of(None, ""), line=row.line, fault=row.fields)]
    problem_id = None
    try:
        problem_id = _id(row.fields, layout.columns.id)
        problems = _problems(row.fields, layout, remark)
    except TemplateLensError as error:
        problems = [{"prompt": "", "fault": Fault(reason=error.reason, message=str(error))}]
    name = name_of(problem_id, problems[0]["prompt"])
    return [Entry(name=name, id=problem_id, line=row.line, **parts) for parts in problems]


def _problems(fields: Fields, layout: Layout, remark: Remark) -> list[dict[str, Any]]:
    asked = _question(fields, layout, remark)
    if not asked.question:
        raise TemplateLensError(
            f"The row has nothing in {layout.paths()['question']!r}. Give it a question, or "
            "remove it.",
            "no question",
        )
    _check_escapes(fields, layout, remark)
    runs_on = _runs_on(asked.question, fields, layout)
    ending = _edges(look_up(fields, layout.columns.question[-1]))[1] if runs_on else ""
    shared = {
        "prompt": asked.question + ending,
        "prefix": _prefix(fields, layout.others.get("prefix")) + asked.prefix,
        "system": asked.system or _text(fields, layout.others.get("system")),
        "slots": _slots(fields, layout.others.get("slots")),
        "parent": _id(fields, layout.others.get("parent")),
    }
    if layout.log == "inspect" and (error := look_up(fields, "error.message")):
        remark("error", f"The sample failed in Inspect: {one_line(str(error), 200)}")
    given = _solution(fields, layout, remark)
    first = fields.get("epoch") if layout.log == "inspect" else 1
    problems = []
    for epoch, reply in enumerate(_replies(fields, layout), first if type(first) is int else 1):
        answer, own = _answer_and_final(reply, layout)
        if own and answer and not given:
            remark("own solution", "The solution is the value that the data's own answer ends on.")
        problems.append(
            shared
            | {
                "answer": answer and (_edges(reply.whole)[0] if runs_on else "") + answer,
                "solution": given or solutions.as_solution(own, layout.decimal_comma),
                "epoch": epoch,
                "cut_off": reply.cut_off,
            }
        )
    return problems


def _question(fields: Fields, layout: Layout, remark: Remark) -> Exchange:
    paths = layout.columns.question
    if turns := chat_in(look_up(fields, paths[0])):
        return last_exchange(turns, paths[0])
    question = " ".join(filter(None, (_text(fields, path) for path in paths)))
    if question and layout.log == "harness":
        question = harness.with_shown_options(question, fields)
    elif question and (options := choices.missing_options(question, fields)):
        remark("options", "The row's options are put after its question, a line for each.")
        question += options
    return Exchange(values.checked(question, paths[0]))


def _runs_on(question: str, fields: Fields, layout: Layout) -> bool:
    """Whether the question is a whole prompt, so that the white space after it is the model's."""
    path = layout.columns.question[-1]
    cell = values.unwrapped(look_up(fields, path))
    if not isinstance(cell, str) or chat_in(cell):
        return False
    if layout.log == "harness":
        return path.startswith("arguments.")
    is_completed = last_name(layout.columns.answer or "") in ("completion", "completions")
    return is_completed or question.endswith(":") or bool(_CHAT_MARKUP.search(question))


def _edges(cell: object) -> tuple[str, str]:
    """The white space before a cell's text, and after it."""
    text = str(values.unwrapped(cell))
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


def _replies(fields: Fields, layout: Layout) -> list[Reply]:
    path = layout.columns.answer
    if path is None:
        return [Reply()]
    cell = look_up(fields, path)
    if turns := chat_in(cell):
        stop = look_up(fields, "output.choices.0") if layout.log == "inspect" else fields
        reply = last_exchange(turns, path).reply or ""
        return [Reply(reply, cut_off=isinstance(stop, Mapping) and was_cut_off(stop))]
    # A message's content is read with the reasoning beside it.
    parent = look_up(fields, path.rpartition(".")[0]) if path.endswith(".content") else None
    for response in (parent, unpacked(cell)):
        if is_response(response):
            return replies_in(response, path)
    thinking = _text(fields, layout.others.get("thinking")) or ""
    return [
        Reply(_edges(one)[0] + (values.as_text(one, path) or ""), thinking, was_cut_off(fields))
        for one in _answer_cells(cell, path)
    ]


def _answer_cells(cell: object, path: str) -> list[Any]:
    """A list holds several `responses`, but the steps of one `rationale`."""
    if not (isinstance(cell, list) and cell and all(isinstance(text, str) for text in cell)):
        return [cell]
    return ["\n".join(cell)] if last_name(path) in columns.STEP_NAMES else cell


def _answer_and_final(reply: Reply, layout: Layout) -> tuple[str | None, str | None]:
    """The reasoning, and the solution that it gives if it is the data set's own."""
    path = layout.columns.answer or ""
    answer = values.without_notes(values.checked(reply.whole, path))
    is_gold = last_name(path) in columns.SOLUTION_NAMES
    if layout.log and not is_gold:
        return answer or None, None
    reasoning, final = values.split_final_line(answer)
    if is_gold and final is None and values.is_final_value(answer):
        reasoning, final = "", answer
    if final is None and last_name(path) in columns.GOLD_NAMES:
        final = solutions.boxed(answer)
    return reasoning or None, final if is_gold or not layout.columns.solution else None


def _solution(fields: Fields, layout: Layout, remark: Remark) -> str | None:
    path = layout.columns.solution
    if path is None:
        return None
    cell = look_up(fields, path)
    if layout.log == "harness":
        cell = harness.solution_cell(cell, fields)
    elif layout.first_option is not None and (options := choices.options_of(fields)):
        cell = choices.by_index(cell, list(options.values()), layout.first_option)
    found = []
    for member in solutions.alternatives(cell, in_log=layout.log is not None) or [cell]:
        text = values.as_text(member, path) or ""
        text = values.split_final_line(text)[1] or solutions.boxed(text) or text
        if not layout.log and solutions.is_date(text, layout.mostly_numbers):
            remark(
                "date",
                f"The solution {text!r} is left out: a spreadsheet seems to have made a date of "
                "a fraction such as 3/4. Format the column as text, and type it again.",
            )
        elif solution := solutions.as_solution(text, layout.decimal_comma):
            found.append(solution)
    return solutions.any_of(found)


def _check_escapes(fields: Fields, layout: Layout, remark: Remark) -> None:
    chosen = layout.columns
    for path in filter(None, (*chosen.question, chosen.answer, chosen.solution)):
        cell = look_up(fields, path)
        if isinstance(cell, str) and (note := lost_backslash(cell)):
            remark("escape", f"In {path!r}, {note}")


def _text(fields: Fields, path: str | None) -> str | None:
    return values.as_text(look_up(fields, path), path) if path else None


def _id(fields: Fields, path: str | None) -> str | None:
    return values.as_id(look_up(fields, path), path) if path else None


def _prefix(fields: Fields, path: str | None) -> str:
    """A prefix keeps the white space at its end, which parts it from the prompt."""
    text = _text(fields, path)
    return text + _edges(look_up(fields, path))[1] if path and text else ""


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
