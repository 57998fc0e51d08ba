"""Results as pandas DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from template_lens.errors import TemplateLensError
from template_lens.results.kinds import Result
from template_lens.results.location import Location
from template_lens.results.records import Word
from template_lens.results.thinking import reply_start
from template_lens.text.thinking import is_mark
from template_lens.views.location import views as location

if TYPE_CHECKING:
    import pandas

_WORD_COLUMNS = ("word", "part", "text", "start", "end", "label", "fills", "origin")


def rows_of(result: Result) -> Iterator[dict[str, Any]]:
    """A row for each word, with its JSON keys. A key that was not measured is left out.

    A stress test has a row for each trial instead, and an answer that was not analysed has one.
    A location has a row for each effect.
    """
    if isinstance(result, Location):
        return iter(location.rows(result))
    if trials := getattr(result, "trials", ()):
        return ({"trial": at, **trial.model_dump()} for at, trial in enumerate(trials))
    if result.kind == "answers":
        return iter([result.model_dump(include={"prompt", "answer", "answer_by", "cut_off"})])
    reply = reply_start(result)
    return (
        {"word": at, "part": _part(word, reply), **word.model_dump()}
        for at, word in enumerate(result.words)
    )


def _part(word: Word, reply: int) -> str:
    if is_mark(word.text):
        return "mark"
    return "thinking" if word.start < reply else "reply"


def frame(rows: Iterable[Mapping[str, Any]], first: Iterable[str] = ()) -> "pandas.DataFrame":
    """With no rows, the frame still has the columns `first` and those of every word."""
    try:
        pandas = import_module("pandas")
    except ImportError:
        raise TemplateLensError(
            "to_frame needs pandas: pip install 'template-lens[frames]'."
        ) from None
    records = list(rows)
    return pandas.DataFrame(records, columns=None if records else [*first, *_WORD_COLUMNS])
