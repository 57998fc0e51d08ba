"""What `run --analysis answers` saves for each problem."""

from typing import Literal

from template_lens.printable import one_line
from template_lens.results.kinds import Result
from template_lens.results.records import SlotValues, Usage, Variant, Word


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
