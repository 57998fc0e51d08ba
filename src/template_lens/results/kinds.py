"""What every result has, and the results of `vary`, `classify`, `trace` and a run of answers."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast

from template_lens.printable import counted, one_line
from template_lens.results.checks import Check
from template_lens.results.records import (
    CarriedWord,
    Level,
    Matrix,
    ModelInfo,
    SlotValues,
    Sparse,
    TracedWord,
    Usage,
    Variant,
    Word,
    hole_numbers,
    leading_space,
)
from template_lens.text.thinking import is_mark

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1


class Viewer(Protocol):
    """What a result asks of the views."""

    def show(self, result: "Result", *, variants: bool, matrix: bool) -> None: ...
    def save(self, result: "Result", path: str | os.PathLike[str]) -> None: ...
    def to_html(self, result: "Result", *, standalone: bool) -> str: ...
    def to_frame(self, result: "Result") -> "DataFrame": ...


def _viewer() -> Viewer:
    # The views are built on the results, so results know them only by name and by protocol.
    return cast(Viewer, import_module("template_lens.views.dispatch"))


class Result(Sparse):
    """What every analysis returns. It is frozen, and its attributes are named as its JSON keys."""

    format: int = FORMAT
    kind: str
    model: ModelInfo | None = None
    settings: dict[str, Any]
    prefix: str
    prompt: str
    answer: str
    # The right final value, and whether the answer reaches it. Both are None without one.
    solution: str | None = None
    solved: bool | None = None
    slots: tuple[SlotValues, ...]
    variants: tuple[Variant, ...]
    words: tuple[Word, ...]
    usage: Usage
    notes: tuple[str, ...] = ()

    def _lacks(self, key: str) -> bool:
        return super()._lacks(key) and getattr(self, key) is None

    @property
    def template_share(self) -> float:
        """The share of the answer's words that are template."""
        labels = [word.label for word in self.words if not is_mark(word.text)]
        return labels.count("template") / (len(labels) or 1)

    @property
    def template(self) -> str:
        """The answer with a numbered hole, such as `{1}`, for each content word.

        Words that are alike in every variant share a number. Literal braces are doubled.
        """
        return "".join(
            word.text.replace("{", "{{").replace("}", "}}")
            if hole is None
            else f"{leading_space(word.text)}{{{hole}}}"
            for word, hole in zip(self.words, hole_numbers(self.words), strict=True)
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data.

        Returns:
            What `save` writes to a JSON file.
        """
        return self.model_dump(mode="json")

    def to_frame(self) -> "DataFrame":
        """The result as a pandas table. It needs the extra `frames`.

        Returns:
            A row for each word or, in a stress test, for each trial.
        """
        return _viewer().to_frame(self)

    def to_html(self) -> str:
        """The result as a page.

        Returns:
            One self-contained HTML document.
        """
        return _viewer().to_html(self, standalone=True)

    def show(self, *, variants: bool = False, matrix: bool = False) -> None:
        """Draw the result in the terminal or the notebook.

        Args:
            variants: Also print each varied question and answer.
            matrix: Also print a trace's levels, dependency matrix and nested template.
        """
        _viewer().show(self, variants=variants, matrix=matrix)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result to a file, whole or not at all. Only JSON loads again.

        Args:
            path: Its extension gives the form: .json, .html, .csv, .png, .svg or .pdf.
        """
        _viewer().save(self, path)

    def _repr_html_(self) -> str:
        return _viewer().to_html(self, standalone=False)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {one_line(self.answer, 40)!r}: "
            f"{counted(len(self.words), 'word')}, {self.template_share:.0%} template>"
        )

    def __str__(self) -> str:
        return repr(self)


class AnswerResult(Result):
    words: tuple[CarriedWord, ...]
    answer_by: Literal["user", "model"]
    # The model was still writing at `max_new_tokens`.
    cut_off: bool = False
    # What `max_words` left out: the text that follows `answer`.
    unanalysed: str = ""


class Variation(AnswerResult):
    """What the text alone says: a classification without what needs a model."""

    kind: Literal["variation"] = "variation"


class Measured(AnswerResult):
    """An answer whose variants a model has read."""

    model: ModelInfo


class Classification(Measured):
    kind: Literal["classification"] = "classification"


class Trace(Measured):
    kind: Literal["trace"] = "trace"
    words: tuple[TracedWord, ...]
    levels: tuple[Level, ...]
    matrix: Matrix
    # The indices of the words that end an equation that is false.
    false_arithmetic: tuple[int, ...]
    unused_slots: tuple[str, ...]
    checks: tuple[Check, ...] = ()


class Answers(Result):
    """An answer with no analysis. The run's summary grades it against the problem's solution."""

    kind: Literal["answers"] = "answers"
    slots: tuple[SlotValues, ...] = ()
    variants: tuple[Variant, ...] = ()
    words: tuple[Word, ...] = ()
    usage: Usage = Usage(seconds=0, forward_passes=0, tokens=0)
    # The exact text before the answer, which may open its thinking.
    context: str = ""
    answer_by: Literal["user", "model"]
    # The model was still writing at `max_new_tokens`.
    cut_off: bool = False

    def __repr__(self) -> str:
        return f"<Answers of {one_line(self.answer, 40)!r}>"
