"""The flags that commands share. A default of None leaves the choice to the library."""

import json
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from template_lens.errors import TemplateLensError
from template_lens.models import names
from template_lens.models.request import ModelRequest
from template_lens.results import settings
from template_lens.text.slots.kinds import KINDS

if TYPE_CHECKING:
    from template_lens.models.model import Model as LoadedModel

DEFAULT_MODEL = names.DEFAULT_MODEL
_JSON_SPELLING = {"true": "true", "false": "false", "none": "null"}


def _model(*flags: str, **details: Any) -> Any:
    return typer.Option(*flags, rich_help_panel="Model", **details)


def _setting(name: str, help: str, *flags: str, **details: Any) -> Any:
    default = settings.Settings.model_fields[name].default
    details.setdefault("show_default", default is not None and str(default))
    return typer.Option(*flags, help=help, rich_help_panel="Analysis", **details)


Model = Annotated[
    str,
    _model(
        "--model",
        metavar="NAME",
        help="A causal model on Hugging Face, a folder, or an OpenAI-compatible server's address.",
    ),
]
Models = Annotated[
    list[str] | None,
    _model("--model", metavar="NAME", help="A causal model, by name or folder. May be repeated."),
]
Device = Annotated[
    str | None, _model(help="cpu, cuda, cuda:1, mps or auto.", show_default="the best there is")
]
Dtype = Annotated[
    str | None,
    _model(help=f"One of {', '.join(names.DTYPES)}.", show_default="bfloat16 on CUDA, or float32"),
]
ServedName = Annotated[
    str | None,
    _model(metavar="NAME", help="The model to ask a server for.", show_default="its only one"),
]
TokenizerName = Annotated[
    str | None,
    _model(
        metavar="NAME",
        help="A tokenizer, by name or folder. With one, a served model continues partial answers.",
        show_default="the model's own; a server has none",
    ),
]
Revision = Annotated[str | None, _model(help="A branch, tag or commit of the model.")]
TrustRemoteCode = Annotated[
    bool, _model("--trust-remote-code", help="Let the model run the code that comes with it.")
]

Variants = Annotated[int | None, _setting("variants", "How many variants, the original included.")]
Seed = Annotated[int | None, _setting("seed", "Seeds the replacements and any sampling.")]
Kinds = Annotated[
    list[str] | None,
    _setting(
        "kinds",
        f"Vary only found slots of these kinds: {', '.join(KINDS)}. Use commas, or repeat it.",
        metavar="KIND",
        show_default="all",
    ),
]
Method = Annotated[
    settings.Method | None,
    _setting("method", "guided keeps the variants coherent; paper is Algorithm 1."),
]
Score = Annotated[
    settings.Score | None,
    _setting(
        "score", "How the variants' predictions are compared.", show_default="jsd; paper: variance"
    ),
]
Threshold = Annotated[
    float | None,
    _setting(
        "threshold",
        "The score above which a template word moves, or may be recalled. With --method paper, "
        "the score above which a word is content.",
        show_default="by method and score",
    ),
]
Filler = Annotated[
    settings.Filler | None,
    _setting("filler", "How a word is read when it opens with a token such as a bare space."),
]
Fillers = Annotated[
    list[str] | None,
    _setting("fillers", "A filler's text, for mask and skip. May be repeated.", metavar="TEXT"),
]
WordRule = Annotated[
    settings.WordRule | None, _setting("word_rule", "How the answer is split into words.")
]
MaxNewTokens = Annotated[
    int | None, _setting("max_new_tokens", "The longest answer that the model may write.")
]
MaxWords = Annotated[int | None, _setting("max_words", "Analyse only the answer's first words.")]
Temperature = Annotated[
    float | None, _setting("temperature", "Sample the model's answer; 0 is greedy.")
]
Chat = Annotated[
    bool | None,
    _setting("chat", "Use the chat template.", "--chat/--no-chat", show_default="if there is one"),
]
ChatOptions = Annotated[
    list[str] | None,
    _setting(
        "chat_options",
        "A variable for the chat template, such as enable_thinking=false. May be repeated.",
        "--chat-option",
        metavar="NAME=VALUE",
    ),
]
System = Annotated[str | None, _setting("system", "A system message. It is never varied.")]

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


@dataclass(frozen=True)
class ModelFlags:
    model: Model = DEFAULT_MODEL
    device: Device = None
    dtype: Dtype = None
    revision: Revision = None
    trust_remote_code: TrustRemoteCode = False
    served_name: ServedName = None
    tokenizer: TokenizerName = None

    def request(self) -> ModelRequest:
        return ModelRequest(*astuple(self))


@dataclass(frozen=True)
class DrawingFlags:
    variants: Variants = None
    seed: Seed = None
    kinds: Kinds = None


@dataclass(frozen=True)
class WordFlags:
    word_rule: WordRule = None
    max_words: MaxWords = None


@dataclass(frozen=True)
class ScoringFlags:
    method: Method = None
    score: Score = None
    threshold: Threshold = None
    filler: Filler = None
    fillers: Fillers = None


@dataclass(frozen=True)
class ChatFlags:
    chat: Chat = None
    chat_options: ChatOptions = None
    system: System = None


@dataclass(frozen=True)
class WritingFlags:
    max_new_tokens: MaxNewTokens = None
    temperature: Temperature = None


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


def open_model(request: ModelRequest) -> "LoadedModel":
    """This may import torch, so check the input first."""
    return cast("LoadedModel", request.open())
