"""Pins the public names, signatures and flags.

Lines may be added to `public_surface.txt`. A released line never changes or goes.
"""

import inspect
from pathlib import Path

import typer

import template_lens
import template_lens.theory
from template_lens.cli.main import app
from template_lens.results.kinds import Result

PINNED = Path(__file__).with_name("public_surface.txt")
RESULT_MEMBERS = ("show", "save", "to_dict", "to_html", "to_frame", "template", "template_share")


def signature_lines(name, function):
    """One line for each parameter, so that a new one only adds a line."""
    yield name
    if isinstance(function, property) or not callable(function):
        return
    parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(p for p in parameters if p.name != "self"):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}: {place} {parameter.name}{default}"


def python_lines(package):
    for name in package.__all__:
        member = getattr(package, name)
        yield from signature_lines(f"{package.__name__}.{name}", member)


def command_lines(path, command):
    yield path
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            yield f"{path} {parameter.name.upper()}"
        else:
            yield from (f"{path} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from command_lines(f"{path} {name}", subcommand)


def surface():
    yield from python_lines(template_lens)
    for name in RESULT_MEMBERS:
        yield from signature_lines(f"result.{name}", getattr(Result, name))
    yield from python_lines(template_lens.theory)
    yield from command_lines("template-lens", typer.main.get_command(app))


def test_the_surface_is_the_pinned_one():
    pinned, found = set(PINNED.read_text().splitlines()), set(surface())
    assert not pinned - found, "A released name, argument or flag is gone or has changed."
    assert not found - pinned, f"If these are meant to be permanent, add them to {PINNED.name}."
