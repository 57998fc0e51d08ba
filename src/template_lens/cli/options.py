"""The flags that commands share. A default of None leaves the choice to the library.

Most are the fields of a dataclass, which a command takes whole.
"""

import inspect
import json
from collections.abc import Callable
from dataclasses import astuple, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from template_lens.errors import TemplateLensError
from template_lens.models import names
from template_lens.models.backend import Backend
from template_lens.models.request import ModelRequest
from template_lens.results import settings
from template_lens.text.slots.kinds import KINDS

DEFAULT_MODEL = names.DEFAULT_MODEL
_USUAL = settings.Settings.of()
_JSON_SPELLING = {"true": "true", "false": "false", "none": "null"}


def _model(help: str, *flags: str, **details: Any) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="Model", **details)


def _setting(help: str, default: object = None, *flags: str, **details: Any) -> Any:
    shown = default is not None and str(default)
    return typer.Option(
        *flags, help=help, show_default=shown, rich_help_panel="Analysis", **details
    )


# These flags also stand alone, in a command that does not take their whole group.
Models = Annotated[
    list[str] | None,
    _model("A causal model, by name or folder. May be repeated.", "--model", metavar="NAME"),
]
Device = Annotated[
    str | None, _model("cpu, cuda, cuda:1, mps or auto.", show_default="the best there is")
]
Dtype = Annotated[
    str | None,
    _model(f"One of {', '.join(names.DTYPES)}.", show_default="bfloat16 on CUDA, or float32"),
]
Revision = Annotated[str | None, _model("A branch, tag or commit of the model.")]
TrustRemoteCode = Annotated[
    bool, _model("Let the model run the code that comes with it.", "--trust-remote-code")
]
Seed = Annotated[int | None, _setting("Seeds the replacements and any sampling.", _USUAL.seed)]
Filler = Annotated[
    settings.Filler | None,
    _setting("How a word is read when it opens with a token such as a bare space.", _USUAL.filler),
]
Fillers = Annotated[
    list[str] | None,
    _setting("A filler's text, for mask and skip. May be repeated.", metavar="TEXT"),
]
WordRule = Annotated[
    settings.WordRule | None, _setting("How the answer is split into words.", _USUAL.word_rule)
]
MaxWords = Annotated[int | None, _setting("Analyse only the answer's first words.")]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        readable=False,
        help="Also write a file, by extension: .json, .html, .csv, .png, .svg or .pdf. "
        "May be repeated.",
    ),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress and no notes.")]
Matrix = Annotated[
    bool, typer.Option("--matrix", help="Also print a trace's levels, matrix and nested template.")
]


@dataclass(frozen=True)
class ModelFlags:
    model: Annotated[
        str, _model("A Hugging Face name, a folder, or a server's address.", metavar="NAME")
    ] = DEFAULT_MODEL
    device: Device = None
    dtype: Dtype = None
    revision: Revision = None
    trust_remote_code: TrustRemoteCode = False
    served_name: Annotated[
        str | None,
        _model("The model to ask a server for.", metavar="NAME", show_default="its only one"),
    ] = None
    tokenizer: Annotated[
        str | None,
        _model(
            "A tokenizer, by name or folder. A served model needs one to be scored.",
            metavar="NAME",
            show_default="the model's own, or that of the served name",
        ),
    ] = None

    def request(self) -> ModelRequest:
        return ModelRequest(*astuple(self))


@dataclass(frozen=True)
class DrawingFlags:
    variants: Annotated[
        int | None, _setting("How many variants, the original included.", _USUAL.variants)
    ] = None
    seed: Seed = None
    kinds: Annotated[
        list[str] | None,
        _setting(
            f"Vary only found slots of these kinds: {', '.join(KINDS)}. Use commas, or repeat it.",
            "all",
            metavar="KIND",
        ),
    ] = None


@dataclass(frozen=True)
class WordFlags:
    word_rule: WordRule = None
    max_words: MaxWords = None


@dataclass(frozen=True)
class ScoringFlags:
    method: Annotated[
        settings.Method | None,
        _setting("guided keeps the variants coherent; paper is Algorithm 1.", _USUAL.method),
    ] = None
    score: Annotated[
        settings.Score | None,
        _setting("How the variants' predictions are compared.", "jsd; paper: variance"),
    ] = None
    threshold: Annotated[
        float | None,
        _setting(
            "The score above which a template word moves, or may be recalled. With --method "
            "paper, the score above which a word is content.",
            "by method and score",
        ),
    ] = None
    filler: Filler = None
    fillers: Fillers = None


@dataclass(frozen=True)
class ChatFlags:
    chat: Annotated[
        bool | None, _setting("Use the chat template.", "if there is one", "--chat/--no-chat")
    ] = None
    chat_options: Annotated[
        list[str] | None,
        _setting(
            "A variable for the chat template, such as enable_thinking=false. May be repeated.",
            None,
            "--chat-option",
            metavar="NAME=VALUE",
        ),
    ] = None
    system: Annotated[str | None, _setting("A system message. It is never varied.")] = None


@dataclass(frozen=True)
class WritingFlags:
    max_new_tokens: Annotated[
        int | None, _setting("The longest answer that the model may write.", _USUAL.max_new_tokens)
    ] = None
    temperature: Annotated[
        float | None, _setting("Sample the model's answer; 0 is greedy.", _USUAL.temperature)
    ] = None


def given(*groups: object) -> dict[str, Any]:
    """The flags of these groups that the user gave, as the library's options."""
    flags = {name: value for group in groups for name, value in vars(group).items()}
    asked = {name: value for name, value in flags.items() if value is not None and value != []}
    if "chat_options" in asked:
        asked["chat_options"] = dict(map(_chat_option, asked["chat_options"]))
    return asked


def _chat_option(flag: str) -> tuple[str, Any]:
    """A value is JSON if it can be, so that false is not the text "false", which is true."""
    name, equals, text = (part.strip() for part in flag.partition("="))
    if not name or not equals:
        raise TemplateLensError(
            f"--chat-option {flag!r} is not NAME=VALUE. Write it like enable_thinking=false."
        )
    try:
        return name, json.loads(_JSON_SPELLING.get(text.lower(), text))
    except (ValueError, RecursionError):
        return name, text


def open_model(request: ModelRequest) -> Backend:
    """This may import torch, so check the input first."""
    return request.open()


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it: with a parameter for each field of each group."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    flat = [
        flag.replace(kind=flag.KEYWORD_ONLY)
        for name, parameter in own.items()
        for flag in (_parameters(groups[name]) if name in groups else [parameter])
    ]

    @wraps(command)
    def call(**flags: Any) -> None:
        grouped = {name: _gather(group, flags) for name, group in groups.items()}
        command(**grouped, **flags)

    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {flag.name: flag.annotation for flag in flat}
    return call


def _parameters(group: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(group).parameters.values())


def _gather(group: Any, flags: dict[str, Any]) -> Any:
    return group(**{field.name: flags.pop(field.name) for field in fields(group)})
