"""What the default path is measured against."""

from inspect import signature
from typing import Any

import torch
from transformers import DynamicCache

from template_lens.models.backend import Node
from template_lens.models.model import Model
from template_lens.models.network import Network
from template_lens.results.kinds import Classification
from template_lens.text.words import split_words

_THRESHOLD = 0.35
_MAX_WORD_TOKENS = 12


def floor(model: Model, result: Classification) -> None:
    """One batched pass over the finished variants, with as many logits as there are words.

    Right padding needs no attention mask, so none is passed and the fastest kernel runs.
    """
    rows = [torch.tensor(variant.token_ids) for variant in result.variants]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(model.network.device)
    with torch.no_grad():
        output = model.network(input_ids=ids, use_cache=False, logits_to_keep=len(result.words))
        for logits in output.logits:
            logits.float().log_softmax(-1)


class PublicCache:
    """The token tree's rival: a row for each variant, on transformers' own cache and attention."""

    def __init__(self, model: Model, root: Node, result: Classification) -> None:
        self._network, self._cache = model.network, DynamicCache()
        self._rows = [list(variant.token_ids) for variant in result.variants]
        self._words = len(result.words)
        # For each row, the column of the cache that holds each node.
        self._columns = [{n: n.depth - 1 for n in root.walk(row)[1:]} for row in self._rows]

    def read_variants(self) -> None:
        """The floor, with the variants' shared opening fed once."""
        columns = enumerate(zip(*self._rows, strict=False))
        shared = next((at for at, tokens in columns if len(set(tokens)) > 1), 0)
        width = max(map(len, self._rows))
        if shared:
            self._feed([self._rows[0][:shared]], logits_to_keep=1)
            self._cache.batch_repeat_interleave(len(self._rows))
        rests = [row[shared:] + [0] * (width - len(row)) for row in self._rows]
        self._feed(rests, logits_to_keep=self._words)

    def read_branches(self, nodes: list[Node]) -> None:
        """Each node joins the end of its parent's row, masked so that it sees its ancestors."""
        branches: list[list[Node]] = [[] for _ in self._rows]
        for node in nodes:
            holders = (row for row, own in enumerate(self._columns) if node.parent in own)
            branches[next(holders)].append(node)
        held, width = self._cache.get_seq_length(), max(map(len, branches))
        ids, positions = torch.zeros(2, len(branches), width, dtype=torch.long)
        mask = torch.zeros(len(branches), 1, width, held + width, dtype=torch.bool)
        mask[..., 0] = True
        for row, (own, columns) in enumerate(zip(branches, self._columns, strict=True)):
            for place, node in enumerate(own):
                columns[node], seen = held + place, [node]
                while (above := seen[-1].parent) in columns:
                    seen.append(above)
                ids[row, place], positions[row, place] = node.token, node.depth - 1
                mask[row, 0, place, [columns[each] for each in seen]] = True
        device = self._network.device
        self._feed(ids.tolist(), position_ids=positions.to(device), attention_mask=mask.to(device))

    def _feed(self, rows: list[list[int]], **options: Any) -> None:
        ids = torch.tensor(rows, device=self._network.device)
        name = (
            "cache" if "cache" in signature(self._network.forward).parameters else "past_key_values"
        )
        with torch.no_grad(), Network(self._network).fast_products(ids.numel()):
            output = self._network(input_ids=ids, **{name: self._cache}, **options)
            for logits in output.logits:
                logits.float().log_softmax(-1)


def generate(model: Model, rows: list[list[int]], tokens: int) -> int:
    """Greedy decoding by transformers, in one left-padded batch. Gives the tokens written."""
    pad = torch.nn.utils.rnn.pad_sequence
    tensors = [torch.tensor(row) for row in rows]
    ids, mask = (
        pad(part, batch_first=True, padding_side="left").to(model.network.device)
        for part in (tensors, [torch.ones_like(row) for row in tensors])
    )
    output = model.network.generate(
        input_ids=ids,
        attention_mask=mask,
        do_sample=False,
        min_new_tokens=tokens,
        max_new_tokens=tokens,
        pad_token_id=0,
    )
    return output.numel() - ids.numel()


def minicons_scorer(model: Model) -> Any:
    from minicons.scorer import IncrementalLMScorer
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model.info.name, revision=model.info.revision)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return IncrementalLMScorer(model.network, model.info.device, tokenizer=tokenizer)


def algorithm_1(scorer: Any, result: Classification) -> list[bool]:
    """The paper's loop on the result's prompts and words, in batches but with no cache."""
    texts, is_content = [variant.context for variant in result.variants], []
    for word in result.words:
        log_probs = scorer.next_word_distribution(texts)
        is_content.append(log_probs.exp().var(0).sum().item() > _THRESHOLD)
        fills = [word.text] * len(texts)
        if is_content[-1]:
            fills[1:] = [fill or word.text for fill in _write(scorer, texts[1:], log_probs[1:])]
        texts = [text + fill for text, fill in zip(texts, fills, strict=True)]
    return is_content


def _write(scorer: Any, texts: list[str], log_probs: torch.Tensor) -> list[str]:
    """Decode greedily after each text until a second word begins."""
    written, active = [""] * len(texts), list(range(len(texts)))
    for _ in range(_MAX_WORD_TOKENS):
        tokens = dict(zip(active, log_probs.argmax(-1).tolist(), strict=True))
        active = [row for row in active if tokens[row] != scorer.tokenizer.eos_token_id]
        for row in active:
            written[row] += scorer.tokenizer.decode(tokens[row])
        active = [row for row in active if len(split_words(written[row])) < 2]
        if not active:
            break
        log_probs = scorer.next_word_distribution([texts[row] + written[row] for row in active])
    return ["".join(split_words(text)[:1]) for text in written]
