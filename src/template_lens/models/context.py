"""The text before an answer, and how the two are joined."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from template_lens.text import thinking
from template_lens.text.answer import Answer


@dataclass(frozen=True)
class Context:
    """The exact text before the answer, chat markup and BOS included."""

    text: str
    # Who wrote the chat markup: the model's template, the user in the prompt, or nobody.
    markup: Literal["template", "prompt", "none"]
    # The spans of the user's text, in which a control token's spelling stays text.
    literal: tuple[tuple[int, int], ...] = ()
    # The marks that this model writes around its thinking, if its template shows them.
    style: thinking.Style | None = None
    # Whether a model wrote the answer that follows, which may then hold control tokens.
    model_wrote: bool = False

    def before(self, answer: Answer) -> Self:
        """This context, ending so that the answer's thinking and reply are read as such."""
        text = self._text_before(answer)
        literal = tuple((start, min(end, len(text))) for start, end in self.literal)
        return replace(self, text=text, literal=literal, model_wrote=answer.by == "model")

    def _text_before(self, answer: Answer) -> str:
        opened = thinking.open_block(self.text)
        marks = thinking.thinking_marks(answer.text)
        opens_itself = bool(marks) and marks[0].opens and not answer.text[: marks[0].start].strip()
        if opens_itself and answer.by == "user":
            return self.text.removesuffix(opened or thinking.empty_block(self.text))
        if answer.context is None and answer.by == "model":
            return self.text
        # An answer from another model's result is thinking here just where it was there.
        if was_opened := thinking.open_block(answer.context or ""):
            closed = thinking.empty_block(self.text)
            return self.text if opened else self.text.removesuffix(closed) + was_opened
        if opened and answer.context is not None:
            return self.text.removesuffix(opened)
        is_all_reply = not marks and "<|channel|>" not in answer.text
        if is_all_reply and self.text.endswith(thinking.CHANNEL_TURN):
            followed_turn = (answer.context or "").endswith(thinking.CHANNEL_TURN)
            return self.text + thinking.FINAL_CHANNEL * (answer.by == "user" or not followed_turn)
        return self.text

    def respelled(self, answer: str) -> tuple[str, dict[int, int]]:
        """A given answer with its `<think>` tags as this model spells them.

        Where that changes it, also the place in the answer of each place in the new text.
        """
        if self.style is None or self.style == thinking.THINK or self.model_wrote:
            return answer, {}
        own = dict(zip(thinking.THINK, self.style, strict=True))
        text, places, at = "", [0], 0
        for start, end, _ in thinking.thinking_marks(answer):
            if mark := own.get(answer[start:end]):
                text += answer[at:start] + mark
                places += [*range(at + 1, start + 1), *[start + 1] * (len(mark) - 1), end]
                at = end
        places += range(at + 1, len(answer) + 1)
        return text + answer[at:], dict(enumerate(places)) if at else {}
