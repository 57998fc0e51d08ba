"""Text to tokens and back."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import tokenizers

from template_lens.errors import TemplateLensError
from template_lens.models.context import Context
from template_lens.models.markup import Markup
from template_lens.text.answer import Answer
from template_lens.text.thinking import thinking_marks

__all__ = ["Context", "Encoding", "Tokenizer"]

# D.3.3: white space, line breaks, and an opening quote or a dollar sign after a space.
_FILLERS = (" ", "\n", "\n\n", ' "', " '", " “", " ‘", " $")


class Encoding(NamedTuple):
    ids: list[int]
    # Where each token ends, in characters, never decreasing. The token that holds character c
    # is the first whose end is above c, even where several tokens share that character's bytes.
    ends: list[int]


class Tokenizer:
    """A Hugging Face fast tokenizer, used through a private copy so that it never changes."""

    stop_ids: frozenset[int]
    # Every token id is below this. A network's vocabulary may be wider.
    size: int
    # The control tokens that the tokenizer itself puts before any text.
    added_bos: str = ""

    def __init__(self, source: Any, stop_ids: Iterable[int] = ()) -> None:
        self._backend = _copy(source.backend_tokenizer)
        added = self._backend.get_added_tokens_decoder()
        self._controls = {token.content: token for token in added.values() if token.special}
        self.added_bos = self._added_bos(source.bos_token)
        self._markup = Markup(source, self._controls, self.added_bos)
        # Its only other job would be to trim white space from the offsets.
        self._backend.post_processor = None
        self.size = max(self._backend.get_vocab_size(), max(added, default=0) + 1)
        # A token that closes the thinking too ends an answer only if the checkpoint says so.
        stops = {source.eos_token, self._markup.end_of_turn()} - {self._markup.end_of_thinking()}
        own_stops = {self._backend.token_to_id(str(text)) for text in stops if text} - {None}
        self.stop_ids = frozenset({*stop_ids, *own_stops})

    def context(
        self,
        prompt: str,
        *,
        prefix: str = "",
        system: str | None = None,
        chat: bool | None = None,
        chat_options: Mapping[str, Any] | None = None,
        answer: Answer | None = None,
    ) -> Context:
        """Wrap the prefix and the prompt, with nothing between them, as the model expects.

        Without a chat template, `system` stands first and a blank line follows it. With
        `answer`, the context is the one in which to read that answer, or a variant of it.
        """
        context = self._markup.context(prompt, prefix, system, chat, chat_options or {})
        return context if answer is None else context.before(answer)

    def spells_control(self, text: str) -> bool:
        """Whether `encode` might find a control token here, as `encode_text` never does."""
        return bool(self._markup.control.search(text) or thinking_marks(text))

    def encode(self, context: Context, answer: str) -> Encoding:
        """Tokenize the context and the answer as one text. Ends count from the answer's start.

        No token joins a model's own answer to its context, since it wrote after the context's.
        """
        start = len(context.text)
        text, given_end = context.respelled(answer)
        literal = self._literal_spans(context, text)
        ids, ends = self._split(context.text + text, (*context.literal, *_moved(literal, start)))
        if context.model_wrote and text and start and start not in ends:
            before, own = self._split(context.text, context.literal), self._inside(text, literal)
            ids, ends = before.ids + own.ids, before.ends + [start + end for end in own.ends]
        return Encoding(ids, [given_end.get(end - start, end - start) for end in ends])

    def encode_text(self, text: str) -> Encoding:
        """Tokenize a short piece from the middle of a text, with no control tokens."""
        return self._inside(text, [(0, len(text))])

    def _literal_spans(self, context: Context, answer: str) -> list[tuple[int, int]]:
        """Where the answer only spells a control token. The marks of its thinking never do."""
        spellings = list(self._markup.control.finditer(answer))
        marks = thinking_marks(answer) if spellings else []
        users = "\0".join(context.text[start:end] for start, end in context.literal)
        return [
            found.span()
            for found in spellings
            if not any(mark.start <= found.start() < mark.end for mark in marks)
            # A stop token would have ended the answer, and the user's text may be quoted.
            and (
                not context.model_wrote
                or found[0] in users
                or self._backend.token_to_id(found[0]) in self.stop_ids
            )
        ]

    def _inside(self, text: str, literal: Sequence[tuple[int, int]]) -> Encoding:
        for anchor, anchor_ids in self._anchors:
            ids, ends = self._split(anchor + text, _moved(literal, len(anchor)))
            count = len(anchor_ids)
            if ids[:count] == anchor_ids:
                return Encoding(ids[count:], [end - len(anchor) for end in ends[count:]])
        return self._split(text, literal)

    def continuation(self, ids: Sequence[int]) -> str:
        """The text that these tokens add in the middle of a text, leading space included."""
        lead, lead_text = self._lead
        return self._decode([*lead, *ids])[len(lead_text) :]

    def filler_ids(self, fillers: Sequence[str] | None) -> list[int]:
        """The filler tokens of D.3.3, or the tokens that spell the given texts."""
        found = set()
        for text in _FILLERS if fillers is None else fillers:
            ids = self.encode_text(text).ids
            if len(ids) == 1 and self.continuation(ids) == text:
                found.add(ids[0])
            elif fillers is not None:
                raise TemplateLensError(
                    f"The filler {text!r} is not a single token of this model. "
                    "Name only fillers that are."
                )
        return sorted(found)

    def _added_bos(self, bos: str | None) -> str:
        encoding = self._backend.encode("a", add_special_tokens=True)
        added = encoding.special_tokens_mask
        count = added.index(0) if 0 in added else int(encoding.tokens[:1] == [bos])
        return "".join(map(self._backend.id_to_token, encoding.ids[:count]))

    @cached_property
    def _lead(self) -> tuple[list[int], str]:
        ids = self._split_literal("a").ids
        return ids, self._decode(ids)

    @cached_property
    def _anchors(self) -> list[tuple[str, list[int]]]:
        """Texts to stand before a piece, where the tokenizer puts a space before a whole text."""
        if self.continuation(self._lead[0]) == "a":
            return []
        return [(anchor, self._split_literal(anchor).ids) for anchor in "\n§0"]

    def _decode(self, ids: list[int]) -> str:
        text: str = self._backend.decode(ids, skip_special_tokens=False)
        return text

    def _split_literal(self, text: str) -> Encoding:
        return self._split(text, ((0, len(text)),))

    def _split(self, text: str, literal: Sequence[tuple[int, int]]) -> Encoding:
        spellings = list(self._markup.control.finditer(text))
        controls = [
            found
            for found in spellings
            if not any(found.start() < end and start < found.end() for start, end in literal)
        ]
        if len(controls) == len(spellings):
            return _encode(self._backend, text)
        backend, aliases, real_ids = self._aliased
        for found in controls:
            text = text[: found.start()] + aliases[found[0]] + text[found.end() :]
        ids, ends = _encode(backend, text)
        return Encoding([real_ids.get(token, token) for token in ids], ends)

    @cached_property
    def _aliased(self) -> tuple[Any, dict[str, str], dict[int, int]]:
        """A copy that reads each control token's spelling as text, and an alias as the token.

        An alias is as long as the spelling, so offsets hold, and the text is still split whole.
        """
        backend = _copy(self._backend)
        backend.encode_special_tokens = True
        aliases = {
            text: chr(0x10FFFD - index).ljust(len(text), "\ufdd0")
            for index, text in enumerate(self._controls)
        }
        backend.add_tokens(
            [
                tokenizers.AddedToken(
                    aliases[text], lstrip=old.lstrip, rstrip=old.rstrip, normalized=old.normalized
                )
                for text, old in self._controls.items()
            ]
        )
        to_id = backend.token_to_id
        return backend, aliases, {to_id(alias): to_id(text) for text, alias in aliases.items()}


def _moved(spans: Sequence[tuple[int, int]], by: int) -> list[tuple[int, int]]:
    return [(start + by, end + by) for start, end in spans]


def _copy(backend: Any) -> Any:
    copy = tokenizers.Tokenizer.from_str(backend.to_str())
    copy.no_truncation()
    copy.no_padding()
    return copy


def _encode(backend: Any, text: str) -> Encoding:
    try:
        encoding = backend.encode(text, add_special_tokens=False)
    except (TypeError, UnicodeError):
        raise TemplateLensError(
            "The text is not valid Unicode: it holds a lone surrogate. Save it as UTF-8."
        ) from None
    ends = list(accumulate((end for _, end in encoding.offsets), max))
    if ends:
        # A normalizer may drop the last characters, but each must belong to a token.
        ends[-1] = len(text)
    return Encoding(encoding.ids, ends)
