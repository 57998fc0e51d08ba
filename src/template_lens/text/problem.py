"""A question, and what to vary in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from template_lens.errors import TemplateLensError

# For a question, an answer or any other text. It is about 150,000 tokens of thinking.
MAX_CHARACTERS = 500_000
# Python refuses to spell a number that is much longer.
_MAX_BITS = 10_000


@dataclass(frozen=True)
class Problem:
    """A prompt, with an optional answer, slots and prefix. All text is plain.

    Each text may have up to 500,000 characters.

    Args:
        prompt: The question.
        answer: The reasoning to analyse. None has the model write it.
        slots: Each text to vary, with its replacements or None to have them drawn. None finds
            the slots.
        prefix: Instructions or exemplars before the prompt. They are never varied.
        solution: The right final value, against which the answer is graded.
    """

    prompt: str
    answer: str | None = None
    slots: Mapping[str, Sequence[str] | None] | None = None
    prefix: str = ""
    solution: str | None = None

    def __post_init__(self) -> None:
        check_text(self.prompt, "The prompt")
        if not self.prompt.strip():
            raise TemplateLensError(
                "The prompt is empty. Give the question that the model should answer.",
                reason="empty prompt",
            )
        if self.answer is not None:
            check_text(self.answer, "The answer")
            if not self.answer.strip():
                raise TemplateLensError(
                    "The answer is empty. Give its text, or leave it out to have the model "
                    "write one.",
                    reason="empty answer",
                )
        check_text(self.prefix, "The prefix")
        if self.solution is not None:
            object.__setattr__(self, "solution", _as_text(self.solution))
            check_text(self.solution, "The solution")
            if not self.solution.strip():
                raise TemplateLensError(
                    "The solution is empty. Give the right final value, or leave it out."
                )
        if self.slots is not None:
            # A copy, so that a later change to the caller's mapping cannot skip these checks.
            object.__setattr__(self, "slots", _checked_slots(self.slots))


def check_text(text: object, what: str) -> None:
    """Refuse what is not a string that can be encoded, or is too long. `what` opens the message."""
    if not isinstance(text, str):
        raise TemplateLensError(
            f"{what} must be text, not {type(text).__name__}. Put it in quotes.", reason="not text"
        )
    if len(text) > MAX_CHARACTERS:
        raise TemplateLensError(
            f"{what} has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}. "
            "Shorten it.",
            reason="too long",
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise TemplateLensError(
            f"{what} is not valid Unicode: character {error.start + 1} is a lone surrogate "
            f"(U+{ord(text[error.start]):04X}). Save the text as UTF-8, or remove that character.",
            reason="not text",
        ) from None


def _checked_slots(slots: object) -> dict[str, list[str] | None]:
    if not isinstance(slots, Mapping):
        raise _bad_slot(
            f"slots must map each text to its replacements, not be a {type(slots).__name__}. "
            'Write it like {"Mary": ["Susan", "Priya"], "6": None}.'
        )
    if not slots:
        raise TemplateLensError(
            "slots is empty, so nothing would vary. Name a slot, or leave slots out to have "
            "them found.",
            reason="no slot",
        )
    for name in slots:
        check_text(name, f"The slot {name!r}")
        if not name.strip():
            raise _bad_slot("A slot's text is empty. Name a word or a number of the prompt.")
    return {name: _checked_choices(name, choices) for name, choices in slots.items()}


def _checked_choices(name: str, choices: object) -> list[str] | None:
    if choices is None:
        return None
    if isinstance(choices, str | bytes) or not isinstance(choices, Sequence):
        raise _bad_slot(
            f"The replacements for the slot {name!r} must be a list of texts, not a "
            f'{type(choices).__name__}. Write them like ["first", "second"].'
        )
    if not choices:
        raise _bad_slot(
            f"The slot {name!r} has an empty list of replacements. Give at least one, or None "
            "to have them drawn."
        )
    texts = [_as_text(choice) for choice in choices]
    for text in texts:
        check_text(text, f"The replacement {text!r} for the slot {name!r}")
        if not str(text).strip():
            raise _bad_slot(f"A replacement for the slot {name!r} is empty. Give it a text.")
    return [str(text).strip() for text in texts]


def _as_text(choice: object) -> object:
    """JSON and TOML files naturally give a solution, or a number's replacements, as numbers."""
    if type(choice) is int and choice.bit_length() > _MAX_BITS:
        raise TemplateLensError("A number has too many digits. Shorten it.", reason="too long")
    return str(choice) if type(choice) in (int, float) else choice


def _bad_slot(message: str) -> TemplateLensError:
    return TemplateLensError(message, reason="bad slot")
