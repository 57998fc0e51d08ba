"""The Transformer parts that the T-C Transformer, its merged form and the baseline share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4


class GroupedNorm(nn.Module):
    """A LayerNorm over each of `groups` equal parts of the width."""

    def __init__(self, width: int, groups: int = 1) -> None:
        super().__init__()
        self.groups = groups
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, states: Tensor) -> Tensor:
        if self.groups == 1:
            return functional.layer_norm(states, states.shape[-1:], self.weight, self.bias)
        parts = torch.unflatten(states, -1, (self.groups, -1))
        return functional.layer_norm(parts, parts.shape[-1:]).flatten(-2) * self.weight + self.bias


class Block(nn.Module):
    """A causal pre-norm Transformer block. Each of `groups` has its own norms and heads."""

    def __init__(self, width: int, hidden: int, groups: int = 1) -> None:
        super().__init__()
        self.heads = HEADS * groups
        self.attention_norm = GroupedNorm(width, groups)
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        self.feed_forward_norm = GroupedNorm(width, groups)
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width)

    def forward(self, states: Tensor) -> Tensor:
        normed = self.attention_norm(states)
        query, key, value = (
            layer(normed).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        read = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        states = states + self.output(read.transpose(1, 2).flatten(-2))
        hidden = functional.relu(self.up(self.feed_forward_norm(states)))
        return torch.add(states, self.down(hidden))


class Stream(nn.Module):
    """Symbols to states: f_k in Equation 1."""

    def __init__(
        self, symbols: int, length: int, width: int, hidden: int, depth: int, groups: int = 1
    ) -> None:
        super().__init__()
        self.symbols = nn.Embedding(symbols, width)
        self.positions = nn.Embedding(length, width)
        self.blocks = nn.Sequential(*(Block(width, hidden, groups) for _ in range(depth)))

    def forward(self, symbols: Tensor, added: Tensor | float = 0.0) -> Tensor:
        embedded = self.symbols(symbols) + self.positions.weight[: symbols.shape[1]] + added
        states: Tensor = self.blocks(embedded)
        return states


class Head(nn.Module):
    """States to logits: g_k. It attends, because pointing needs template and content together."""

    def __init__(self, inputs: int, outputs: int, width: int, hidden: int, groups: int = 1) -> None:
        super().__init__()
        self.mix = nn.Linear(inputs, width)
        self.block = Block(width, hidden, groups)
        self.norm = GroupedNorm(width, groups)
        self.logits = nn.Linear(width, outputs)

    def forward(self, states: Tensor) -> Tensor:
        logits: Tensor = self.logits(self.norm(self.block(self.mix(states))))
        return logits
