"""Write docs/reference.md from the docstrings and the flags' help: `make docs`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

import template_lens
import template_lens.theory
from template_lens.cli.main import app
from template_lens.results.kinds import Result
from template_lens.runs.saved import Run

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# Reference

`make docs` writes this page from the docstrings and the flags' help. An argument or flag is
explained where it first appears. These names are public, and every other module is internal.
"""
MEMBERS = {
    "result": (
        Result,
        ("show", "save", "to_dict", "to_frame", "to_html", "template", "template_share"),
    ),
    "run": (Run, ("results", "summary", "to_frame", "show")),
}
SECTION = re.compile(r"(?m)^(Args|Attributes|Returns|Raises):")


def one_line(text: str) -> str:
    return " ".join(text.split())


def sections(member: Any) -> dict[str, str]:
    """A Google-style docstring by heading, with its opening paragraph under `Summary`."""
    opening, *rest = SECTION.split(inspect.getdoc(member) or "")
    return {"Summary": opening.split("\n\n")[0], **dict(zip(rest[::2], rest[1::2], strict=True))}


def arguments(member: Any) -> dict[str, str]:
    found = sections(member)
    _, *rest = re.split(r"(?m)^    \**(\w+):", found.get("Args") or found.get("Attributes", ""))
    return dict(zip(rest[::2], map(one_line, rest[1::2]), strict=True))


def signature(member: Any) -> str:
    if not callable(member) or (inspect.isclass(member) and issubclass(member, Exception)):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(member).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def table(heading: str, rows: dict[str, str], explained: set[tuple[str, str]]) -> Iterator[str]:
    """The rows that have not been given before."""
    new = [row for row in rows.items() if row not in explained]
    explained.update(new)
    if new:
        lines = (f"| `{name}` | {meaning} |" for name, meaning in map(escaped, new))
        yield "\n".join((f"| {heading} | Meaning |", "|---|---|", *lines))


def escaped(row: tuple[str, str]) -> tuple[str, ...]:
    return tuple(cell.replace("|", r"\|") for cell in row)


def public() -> dict[str, Any]:
    first = ("Problem", "vary", "load_model", "classify", "trace", "stress", "locate", "run")
    names = dict.fromkeys((*first, *template_lens.__all__))
    return {
        **{f"tl.{name}": getattr(template_lens, name) for name in names},
        **{
            f"{owner}.{name}": getattr(kind, name)
            for owner, (kind, members) in MEMBERS.items()
            for name in members
        },
        **{
            f"theory.{name}": getattr(template_lens.theory, name)
            for name in template_lens.theory.__all__
        },
    }


def python_blocks() -> Iterator[str]:
    explained: set[tuple[str, str]] = set()
    for name, member in public().items():
        found = sections(member)
        rows = {key: text for key, text in arguments(member).items() if "As for `" not in text}
        yield f"### {name}"
        if called := signature(member):
            yield f"`{name}{called}`"
        result = f" Returns: {found['Returns']}" if "Returns" in found else ""
        yield one_line(found["Summary"] + result)
        yield from table("Argument", rows, explained)


def command_blocks(path: str, command: Any, explained: set[tuple[str, str]]) -> Iterator[str]:
    rows = {flag_name(flag): flag_help(flag) for flag in command.params}
    repeated = [name for name, meaning in rows.items() if (name, meaning) in explained]
    yield f"### {path}"
    yield one_line((command.help or "").split("\n\n")[0])
    yield from table("Flag", rows, explained)
    if repeated:
        yield f"As above: `{' '.join(name.split(',')[0] for name in repeated)}`."
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from command_blocks(f"{path} {name}", subcommand, explained)


def flag_name(flag: Any) -> str:
    if flag.param_type_name == "argument":
        return flag.name.upper()
    return ", ".join((*flag.opts, *flag.secondary_opts))


def flag_help(flag: Any) -> str:
    described = getattr(flag, "show_default", None)
    default = described if isinstance(described, str) else flag.default
    shown = type(default) in (str, int, float) and default != ""
    return one_line(flag.help or "") + (f" Default: {default}." if shown else "")


def page() -> str:
    commands = command_blocks("template-lens", typer.main.get_command(app), set())
    return "\n\n".join((OPENING.strip(), "## Python", *python_blocks(), "## Commands", *commands))


if __name__ == "__main__":
    PAGE.write_text(page() + "\n", encoding="utf-8")
