"""Looking inside a network: its layers, its embeddings, and a copy that has learnt nothing."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.loading import assemble
from template_lens.models.memory import Budget
from template_lens.models.model import Model
from template_lens.models.network import Network


class Embeddings(NamedTuple):
    # [vocabulary, width], in float32 on the CPU.
    tokens: torch.Tensor
    # [context, width], or None where positions are not learned vectors added to the tokens'.
    positions: torch.Tensor | None


def hidden_states(
    model: Model, rows: Sequence[Sequence[int]], positions: Sequence[Sequence[int]]
) -> Iterator[torch.Tensor]:
    """For each row of token ids in turn, its states at its positions, in float32 on the CPU.

    Each is [layers + 1, positions, width]: the embeddings, and then the state after each layer.
    The last is after the final norm, as transformers gives it.
    """
    network, budget = Network(_transformers_network(model, "layers")), Budget()
    longest = max(map(len, rows), default=1)
    model.require_room(longest)
    start = 0
    while start < len(rows):
        batch = rows[start : start + max(1, budget.tokens // longest)]
        try:
            layers = _layers(network, batch)
        except (RuntimeError, MemoryError) as error:
            budget.halve(error, tokens=len(batch) * longest, logits=0, divisible=len(batch) > 1)
            continue
        for index, wanted in enumerate(positions[start : start + len(batch)]):
            yield torch.stack([layer[index, list(wanted)].float().cpu() for layer in layers])
        start += len(batch)


def embeddings(model: Model) -> Embeddings:
    """The token embeddings, and the position embeddings where the model learns them."""
    network = _transformers_network(model, "embeddings")
    tokens = network.get_input_embeddings().weight.detach().float().cpu()
    for name, part in network.named_modules():
        is_position = name.rpartition(".")[2] in {"wpe", "embed_positions", "position_embeddings"}
        learned = is_position and isinstance(part, torch.nn.Embedding)
        if learned and part.embedding_dim == tokens.shape[1]:
            # OPT keeps two unused rows before position 0.
            weights = part.weight[getattr(part, "offset", 0) :]
            return Embeddings(tokens, weights.detach().float().cpu())
    return Embeddings(tokens, None)


def random_recipe(model: Model) -> Callable[[int], Model]:
    """From a seed to a model of this shape with new random weights. It holds no old weights."""
    original = _transformers_network(model, "weights")
    kind, config = type(original), copy.deepcopy(original.config)
    device, dtype = Network(original).device, Network(original).dtype
    tokenizer, name = model.tokenizer, f"{model.info.name} (random weights)"

    def build(seed: int) -> Model:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed % 2**64)
            module = kind._from_config(copy.deepcopy(config), dtype=dtype)
        with progress.quiet():
            return assemble(Network(module.to(device).eval()), tokenizer, name, None)

    return build


def _layers(network: Network, rows: Sequence[Sequence[int]]) -> Sequence[torch.Tensor]:
    ids, mask = network.pad(rows)
    options = {"logits_to_keep": 1} if network.takes("logits_to_keep") else {}
    with network.evaluating():
        output = network.module(
            input_ids=ids,
            attention_mask=mask,
            use_cache=False,
            output_hidden_states=True,
            return_dict=True,
            **options,
        )
    layers: Sequence[torch.Tensor] = output.hidden_states
    return layers


def _transformers_network(model: Model, what: str) -> Any:
    network = model.network
    usual = hasattr(network, "_from_config") and Network(network).takes("inputs_embeds")
    if not usual:
        raise TemplateLensError(
            f"The {what} of {model.info.name} cannot be inspected. Use one of transformers' own "
            "architectures."
        )
    return network
