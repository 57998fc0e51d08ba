"""The oracle: one whole pass for each pair and patch, on modules that are named by hand."""

from statistics import fmean

import torch

_LLAMA = "model.layers", "self_attn.o_proj"
# The layers, and the output projection of each one's attention.
PARTS = {
    "llama": _LLAMA,
    "qwen2": _LLAMA,
    "qwen3": _LLAMA,
    "gemma2": _LLAMA,
    "gemma3_text": _LLAMA,
    "mixtral": _LLAMA,
    "gpt_oss": _LLAMA,
    "phi3": _LLAMA,
    "jamba": _LLAMA,
    "gpt2": ("transformer.h", "attn.c_proj"),
    "gpt_neo": ("transformer.h", "attn.attention.out_proj"),
    "gpt_neox": ("gpt_neox.layers", "attention.dense"),
    "opt": ("model.decoder.layers", "self_attn.out_proj"),
    "bloom": ("transformer.h", "self_attention.dense"),
    "mamba": ("backbone.layers", None),
}


class PlainPatch:
    def __init__(self, network, pairs):
        self.network, self.pairs = network, pairs
        layers, self.projection = PARTS[network.config.model_type]
        self.layers = network.get_submodule(layers)
        self.original = fmean(self._margin(pair, pair.original) for pair in pairs)
        self.shift = fmean(self._margin(pair, pair.varied) for pair in pairs) - self.original

    def place(self, positions, depth):
        """Depth 0 is the embeddings, and depth n the output of layer n - 1."""
        where = (0, list(positions))
        return self._effect([(self.layers[max(depth - 1, 0)], depth == 0, where)])

    def heads(self, *heads, scale=1.0):
        """With `scale`, only that share of the difference is patched."""
        patches = []
        for layer, head in heads:
            part = self.layers[layer].get_submodule(self.projection)
            inputs = getattr(part, "in_features", None) or part.nx
            width = inputs // self.network.config.num_attention_heads
            patches.append((part, True, (..., slice(head * width, (head + 1) * width))))
        return self._effect(patches, scale)

    def _effect(self, patches, scale=1.0):
        margins = []
        for pair in self.pairs:
            kept = {}

            def keep(index, states, kept=kept):
                kept[index] = states.clone()
                return states

            def put(index, states, kept=kept):
                states, where = states.clone(), patches[index][2]
                states[where] += scale * (kept[index][where] - states[where])
                return states

            self._margin(pair, pair.varied, patches, keep)
            margins.append(self._margin(pair, pair.original, patches, put))
        return (fmean(margins) - self.original) / self.shift

    def _margin(self, pair, ids, patches=(), edit=None):
        hooks = [
            _hook(part, at_input, lambda states, index=index: edit(index, states))
            for index, (part, at_input, _) in enumerate(patches)
        ]
        with torch.no_grad():
            logits = self.network(torch.tensor([ids]), use_cache=False).logits[0, pair.read]
        for hook in hooks:
            hook.remove()
        return float(logits[pair.tokens[1]] - logits[pair.tokens[0]])


def _hook(part, at_input, edit):
    def first(values):
        return (edit(values[0]), *values[1:]) if isinstance(values, tuple) else edit(values)

    if at_input:
        return part.register_forward_pre_hook(lambda _, inputs: first(inputs))
    return part.register_forward_hook(lambda _, inputs, output: first(output))
