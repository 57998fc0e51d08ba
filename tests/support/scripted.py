"""Models whose every prediction is written in the test, so that their dependencies are known."""

import math
import re
from functools import partial

import torch

from template_lens.models.markup import Markup
from template_lens.models.model import Model
from template_lens.models.reader import LocalReader
from template_lens.models.tokenizer import Encoding, Tokenizer
from template_lens.results.records import ModelInfo
from tests.support.vocabularies import tiny_tokenizer

# The probability that is spread over the tokens that a script does not name.
_DOUBT = 1e-4
_TOKEN = re.compile(r" ?[^\W\d_]+| ?\d+| ?\S|\s")


def scripted_model(script, *, tokenizer="words", chat=False, context_length=None, name="scripted"):
    """A `Model` that predicts the first token of `script(text so far)`.

    The script gives the text that should follow, or a {text: probability} dict. "" is the end of
    the text, and None means no idea: a uniform distribution.

    With the "words" tokenizer, each run of letters or digits and each other character is one
    token, with its leading space, so the script never sees half a word. "byte" and "sentencepiece"
    split words as real tokenizers do.
    """
    words = WordTokenizer() if tokenizer == "words" else Tokenizer(tiny_tokenizer(tokenizer, chat))
    info = ModelInfo(
        name=name, revision=None, dtype="float32", device="cpu", parameters=0, versions={}
    )
    reader = partial(ScriptedReader, script, words, context_length)
    return Model(info, words, reader, reader, context_length)


class WordTokenizer(Tokenizer):
    """Gives each word an id when it first meets it. Id 0 ends a text."""

    size = 8192
    stop_ids = frozenset({0})

    def __init__(self):
        self._markup = Markup(None, (), "")
        self._ids = {"</s>": 0}
        self._texts = {0: "</s>"}

    def _split(self, text, literal):
        pieces = list(_TOKEN.finditer(text))
        return Encoding([self._id(piece[0]) for piece in pieces], [p.end() for p in pieces])

    def _decode(self, ids):
        return "".join(self._texts.get(token, "") for token in ids)

    def _id(self, text):
        token = self._ids.setdefault(text, len(self._ids))
        assert token < self.size, "too many different words: make a new scripted model"
        self._texts[token] = text
        return token


class ScriptedReader(LocalReader):
    def __init__(self, script, tokenizer, context_length):
        super().__init__(tokenizer.size, context_length)
        self._script = script
        self._tokenizer = tokenizer

    def logits(self, nodes):
        self.forward_passes += bool(nodes)
        self.tokens += len(nodes)
        for start in range(0, len(nodes), 64):
            chunk = nodes[start : start + 64]
            yield chunk, torch.stack([self._after(node) for node in chunk])

    def _after(self, node):
        following = self._script(self._tokenizer._decode(node.tokens())) if node.depth else None
        choices = {following: 1.0} if isinstance(following, str) else following or {}
        named = {}
        for text, probability in choices.items():
            ids = (
                self._tokenizer.encode_text(text).ids if text else sorted(self._tokenizer.stop_ids)
            )
            named[ids[0]] = named.get(ids[0], 0.0) + probability
        total = sum(named.values())
        rest = max(1 - total, _DOUBT)
        even = rest / self._tokenizer.size
        log_probs = torch.full((self._tokenizer.size,), math.log(even / (total + rest)))
        for token, probability in named.items():
            log_probs[token] = math.log((probability + even) / (total + rest))
        return log_probs
