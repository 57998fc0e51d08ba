"""The thinking and the reply of any result, saved or new."""

from collections.abc import Sequence
from typing import TypeVar

from template_lens.results.kinds import Result
from template_lens.results.records import Word
from template_lens.text.answer import Answer
from template_lens.text.thinking import is_mark, thinking_length

AnyWord = TypeVar("AnyWord", bound=Word)


def answer_in(result: Result) -> Answer:
    """The whole answer, with what `max_words` left out, and the context that it followed."""
    context = result.variants[0].context if result.variants else ""
    return Answer(
        text=result.answer + getattr(result, "unanalysed", ""),
        by=getattr(result, "answer_by", "user"),
        cut_off=getattr(result, "cut_off", False),
        # With no model, a prompt that was logged with its chat markup is all the context.
        context=context or getattr(result, "context", "") or result.prompt,
    )


def reply_start(result: Result) -> int:
    """Where the reply begins in `answer_in(result).text`. All that comes before is thinking."""
    answer = answer_in(result)
    return thinking_length(answer.text, answer.context or "")


def thinking_and_reply(
    result: Result, words: Sequence[AnyWord]
) -> tuple[list[AnyWord], list[AnyWord]]:
    """Which of these words of the result are thinking, and which reply. Marks are neither."""
    start = reply_start(result)
    said = [word for word in words if not is_mark(word.text)]
    return [w for w in said if w.start < start], [w for w in said if w.start >= start]
