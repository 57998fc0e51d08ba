"""Small forward passes at load that find out how a network may be read."""

from typing import Any, NamedTuple

import torch

from template_lens.errors import TemplateLensError
from template_lens.models.cached import CachedReader
from template_lens.models.memory import out_of_memory
from template_lens.models.network import Network, logits_of
from template_lens.models.plain import StepReader
from template_lens.models.reader import LocalReader
from template_lens.models.tokenizer import Tokenizer

# The sample's two rows share this many tokens.
_SHARED = 3
_ATTENTION_LAYERS = {"full_attention", "sliding_attention"}


class Sample(NamedTuple):
    """Two short rows that fork, and the log-probabilities of a plain forward pass over them."""

    rows: list[list[int]]
    log_probs: torch.Tensor
    # The largest difference that rounding explains.
    tolerance: float

    def matches(self, log_probs: torch.Tensor, row: int, position: int) -> bool:
        expected = self.log_probs[row, position]
        return torch.allclose(log_probs.to(expected), expected, rtol=0, atol=self.tolerance)


def take_sample(network: Network, tokenizer: Tokenizer, name: str) -> Sample:
    """Run the network plainly, and refuse it unless it is a causal model for this tokenizer."""
    if any(getattr(adapter, "is_prompt_learning", False) for adapter in _adapters(network)):
        raise TemplateLensError(
            f"{name} has a prompt-tuning adapter. It puts learned vectors before the text, which "
            "are no tokens, and such a model cannot be read. Use the base model, or an adapter "
            "that changes weights, such as LoRA."
        )
    ids = [tokenizer.size * step // 11 for step in range(1, 10)]
    rows = [ids[:6], ids[:_SHARED] + ids[6:]]
    batch, mask = network.pad(rows)
    try:
        logits = logits_of(network.call(batch, attention_mask=mask)).float()
    except (RuntimeError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise TemplateLensError(
            f"{name} failed on a short text ({type(error).__name__}: {error}). It must be a causal "
            "language model that takes input_ids, with the tokenizer that it was trained with."
        ) from error
    if logits.ndim != 3 or logits.shape[:2] != batch.shape or logits.shape[2] <= max(ids):
        raise not_causal(name, "it does not predict a token of the tokenizer at each position")
    precise = torch.finfo(network.dtype).bits >= 32
    change = (logits[0] - logits[1]).abs().nan_to_num(0, 0, 0).amax(-1)
    if change[:_SHARED].max() > 1e-5 + (1e-3 if precise else 0.2) * change[_SHARED:].max():
        raise not_causal(name, "its predictions depend on later tokens")
    network.vocabulary = logits.shape[-1]
    # Rounding grows with the logits, which reach 100 in GPT-2.
    largest = float(logits.abs().nan_to_num(0, 0, 0).max())
    tolerance = 2e-5 * max(1, largest) if precise else 0.06 * max(1, largest)
    return Sample(rows, logits.log_softmax(-1), tolerance)


def not_causal(name: str, why: str) -> TemplateLensError:
    return TemplateLensError(
        f"{name} is not a causal language model: {why}. Use a model that writes from left to "
        "right, such as GPT-2, Llama or SmolLM2."
    )


def can_select_logits(network: Network, sample: Sample) -> bool:
    """Whether the network is still right when its head is given only some positions."""
    before, network.selects_logits = network.selects_logits, True
    try:
        logits = network.logits(sample.rows, [1, len(sample.rows[0]) + _SHARED])
        first, second = logits.float().log_softmax(-1)
    except Exception:
        return False
    finally:
        network.selects_logits = before
    return sample.matches(first, 0, 1) and sample.matches(second, 1, _SHARED)


def why_not_cached(network: Network, sample: Sample) -> str | None:
    """The reason why the cached reader cannot be trusted with this network, if there is one."""
    layers = set(network.setting("layer_types") or ())
    if getattr(network.module, "_is_stateful", False) or layers - _ATTENTION_LAYERS:
        return "it has layers other than full and sliding-window attention"
    if _switches_on_by_tokens(network):
        return "its adapter is switched on by tokens, which it must find in the whole text"
    pluggable = getattr(network.module, "_supports_attention_backend", False)
    if not pluggable or not network.takes("position_ids"):
        return "its attention does not go through transformers' attention interface"
    reader = CachedReader(network)
    # The second read forks from the cache, and packs tokens that are not neighbours.
    if not _agrees(reader, sample, [[(0, 1), (0, 3)], [(1, 3), (1, 5), (0, 5), (0, 1)]]):
        return "a check of the cache against a plain forward pass failed"
    # The sample is too short to reach a real window, so compare the windows themselves.
    if list(reader.caches[0].windows.values()) != _windows(network):
        return "its layers do not use the sliding windows that its configuration gives"
    return None


def can_step(network: Network, sample: Sample) -> bool:
    """Whether the network's own cache is right when it is fed one token at a time.

    It also notes whether that holds for padded rows, which may fork and end.
    """
    if network.rope_switch is not None or _switches_on_by_tokens(network):
        return False
    network.steps_in_batches = True
    together = [[(0, 0), (0, 2)], [(0, 1), (0, 3), (1, 3)], [(1, 4), (0, 2)], [(0, 3)]]
    network.steps_in_batches = _agrees(StepReader(network), sample, together)
    alone = [[(0, position)] for position in (2, 3, 4)]
    return network.steps_in_batches or _agrees(StepReader(network), sample, alone)


def _adapters(network: Network) -> list[Any]:
    """The configurations of the network's PEFT adapters."""
    return list((getattr(network.module, "peft_config", None) or {}).values())


def _switches_on_by_tokens(network: Network) -> bool:
    """The sample would not show it, since it lacks those tokens."""
    return any(getattr(adapter, "alora_invocation_tokens", None) for adapter in _adapters(network))


def _agrees(reader: LocalReader, sample: Sample, reads: list[list[tuple[int, int]]]) -> bool:
    """Whether the reader gives the sample's values in each read of (row, position) places."""
    paths = [reader.root.walk(row)[1:] for row in sample.rows]
    try:
        for places in reads:
            nodes = {paths[row][position]: (row, position) for row, position in places}
            for chunk, log_probs in reader.distributions(list(nodes)):
                pairs = zip(chunk, log_probs, strict=True)
                if not all(sample.matches(values, *nodes[node]) for node, values in pairs):
                    return False
    except Exception as error:
        # An architecture can fail in any way on inputs that it was not written for.
        if out_of_memory(error):
            raise
        return False
    return True


def _windows(network: Network) -> list[int | None]:
    window = network.setting("sliding_window") or None
    count = network.setting("num_hidden_layers") or 0
    layers = network.setting("layer_types") or ["sliding_attention"] * count
    return [window if layer == "sliding_attention" else None for layer in layers]
