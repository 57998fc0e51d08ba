"""The paper's Algorithm 1, line by line, with no drafting, no cache and no reader.

It is far too slow to use. It is here to be read, and to test the fast loop against.
"""

from collections.abc import Sequence

import torch

from template_lens.models.model import Model
from template_lens.models.tokenizer import Context
from template_lens.text.words import split_words

_MAX_WORD_TOKENS = 12


def algorithm_1(
    model: Model, contexts: Sequence[Context], words: Sequence[str], threshold: float
) -> list[tuple[float, list[str]]]:
    """Each word's variance and fills. The contexts are what lines 1 to 14 make, original first."""
    answers, found = [""] * len(contexts), []
    for word in words:  # lines 15 and 16
        texts = [model.tokenizer.encode(*pair).ids for pair in zip(contexts, answers, strict=True)]
        probs = torch.stack([_next_token_probs(model, ids) for ids in texts])  # 17 to 19
        variance = probs.var(dim=0).sum().item()  # 20
        fills = [word] * len(texts)  # 28: template
        if variance > threshold:  # 21 to 24: content
            fills[1:] = [_greedy_word(model, ids) or word for ids in texts[1:]]
        answers = [answer + fill for answer, fill in zip(answers, fills, strict=True)]  # 25 and 29
        found.append((variance, fills))
    return found


def _next_token_probs(model: Model, ids: list[int]) -> torch.Tensor:
    with torch.no_grad():
        output = model.network(input_ids=torch.tensor([ids], device=model.network.device))
    logits: torch.Tensor = output.logits[0, -1]
    return logits.float().softmax(-1)


def _greedy_word(model: Model, ids: list[int]) -> str:
    """The first word of what greedy decoding writes (D.3.4), or "" if that is no whole word."""
    written: list[int] = []
    for _ in range(_MAX_WORD_TOKENS):
        token = int(_next_token_probs(model, ids + written).argmax())
        if token in model.tokenizer.stop_ids:
            break
        written.append(token)
    word = "".join(split_words(model.tokenizer.continuation(written), "paper")[:1])
    return word if word.strip() and "\ufffd" not in word else ""
