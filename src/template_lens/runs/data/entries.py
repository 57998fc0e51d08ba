"""From a row to its problems: one for each answer that the row holds."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.runs.data import choices, columns, harness, solutions, values
from template_lens.runs.data.columns import chat_in, last_name, look_up, unpacked
from template_lens.runs.data.layout import Layout
from template_lens.runs.data.replies import ABORTED, Exchange, Reply, last_exchange, replies_at
from template_lens.runs.data.rows import Row
from template_lens.runs.storing.records import Entry, Fault
from template_lens.text.grading.grade import either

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
    known: dict[str, Any] = {"id": None, "line": row.line}
    try:
        known["id"] = _id(row.fields, layout.columns.id)
        known["parent"] = _id(row.fields, layout.others.get("parent"))
        problems = _problems(row.fields, layout, remark)
    except TemplateLensError as error:
        problems = [{"fault": Fault(reason=error.reason, message=str(error))}]
    name = name_of(known["id"], max(parts.get("prompt", "") for parts in problems))
    return [Entry(name=name, **known, **parts) for parts in problems]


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
    ending = values.edges(look_up(fields, layout.columns.question[-1]))[1] if runs_on else ""
    shared = {
        "prompt": asked.question + ending,
        "prefix": _prefix(fields, layout.others.get("prefix")) + asked.prefix,
        "system": asked.system or _text(fields, layout.others.get("system")),
        "slots": _slots(fields, layout.others.get("slots")),
    }
    given = _solution(fields, layout, remark)
    path, thinking = layout.columns.answer, _text(fields, layout.others.get("thinking"))
    replies = replies_at(fields, path, thinking or "") if path else []
    first = fields.get("epoch") if layout.log == "inspect" else 1
    error = layout.log == "inspect" and look_up(fields, "error.message")
    problems = []
    for epoch, reply in enumerate(replies or [Reply()], first if type(first) is int else 1):
        if error or reply.stop in ABORTED:
            cause = one_line(str(error or reply.stop), 200)
            message = f"The log says that the reply failed ({cause}). Ask for it again."
            problems.append(
                {"epoch": epoch, "fault": Fault(reason="aborted reply", message=message)}
            )
            continue
        answer, own = _answer_and_final(reply, layout) if replies else (None, None)
        if own and answer and not given:
            remark("own solution", "The solution is the value that the data's own answer ends on.")
        problems.append(
            shared
            | {
                "answer": answer and (values.edges(reply.whole)[0] if runs_on else "") + answer,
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


def _answer_and_final(reply: Reply, layout: Layout) -> tuple[str | None, str | None]:
    """The reasoning, and the solution that it gives if it is the data set's own."""
    path = layout.columns.answer or ""
    answer = values.without_notes(values.checked(reply.whole, path))
    if layout.is_reply:
        # An empty reply is a wrong one, and no missing one.
        return answer, None
    is_gold = last_name(path) in columns.SOLUTION_NAMES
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
    return either(found) if found else None


def _check_escapes(fields: Fields, layout: Layout, remark: Remark) -> None:
    chosen = layout.columns
    for path in filter(None, (*chosen.question, chosen.answer, chosen.solution)):
        cell = look_up(fields, path)
        if isinstance(cell, str) and (note := values.lost_backslash(cell)):
            remark("escape", f"In {path!r}, {note}")


def _text(fields: Fields, path: str | None) -> str | None:
    return values.as_text(look_up(fields, path), path) if path else None


def _id(fields: Fields, path: str | None) -> str | None:
    return values.as_id(look_up(fields, path), path) if path else None


def _prefix(fields: Fields, path: str | None) -> str:
    """A prefix keeps the white space at its end, which parts it from the prompt."""
    text = _text(fields, path)
    return text + values.edges(look_up(fields, path))[1] if path and text else ""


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
