"""The `template-lens` command."""

import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import metadata
from typing import Annotated, NoReturn

import typer

from template_lens import progress
from template_lens.cli import theory
from template_lens.cli.classify import classify
from template_lens.cli.compare import compare
from template_lens.cli.export import export
from template_lens.cli.locate import locate
from template_lens.cli.options import spread_groups
from template_lens.cli.probe import probe
from template_lens.cli.reproduce import reproduce
from template_lens.cli.run import run
from template_lens.cli.show import show
from template_lens.cli.stress import stress
from template_lens.cli.trace import trace
from template_lens.cli.vary import vary
from template_lens.errors import TemplateLensError

FAILED = 1
BAD_INPUT = 2

app = typer.Typer(
    name="template-lens",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

_COMMANDS = (vary, classify, trace, stress, locate, show, probe, reproduce, run, compare, export)
for _command in _COMMANDS:
    app.command()(spread_groups(_command))
app.add_typer(theory.app, name="theory")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"template-lens {metadata.version('template-lens')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """See which words of a model's reasoning are template, which are content, and what each
    content word depends on."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. typer itself ends Ctrl-C with 130, and a closed pipe with 1."""
    _tolerate_any_encoding()
    try:
        app(arguments, prog_name="template-lens")
    except TemplateLensError as error:
        _stop(BAD_INPUT, f"Error: {error}")
    except Exception as error:
        _stop(FAILED, _explain(error))
    sys.exit(0)


def _tolerate_any_encoding() -> None:
    """Spell out the characters that the terminal cannot encode."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _explain(error: Exception) -> str:
    if os.environ.get("TEMPLATE_LENS_DEBUG"):
        return "".join(traceback.format_exception(error))
    summary = traceback.format_exception_only(error)[0].strip()
    return f"Failed: {summary}\nSet TEMPLATE_LENS_DEBUG=1 to see where."


def _stop(code: int, message: str) -> NoReturn:
    progress.warn(message)
    sys.exit(code)
