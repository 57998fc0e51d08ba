"""Tiny networks with seeded random weights."""

from dataclasses import replace
from functools import cache, partial

import torch

from template_lens import progress
from template_lens.models.backend import Start
from template_lens.models.plain import PlainReader
from tests.support.vocabularies import tiny_tokenizer

# Wider than either tokenizer, as real vocabularies often are.
VOCABULARY = 512
WINDOW = 8

_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
_LLAMA = {**_SIZES, "intermediate_size": 64, "num_key_value_heads": 2, "head_dim": 8}
_WINDOWED = {**_LLAMA, "sliding_window": WINDOW}
_ALTERNATING = {**_WINDOWED, "layer_types": ["sliding_attention", "full_attention"]}
_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
_LONG_ROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "factor": 64.0,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "original_max_position_embeddings": 32,
}

# A name for tests, and the settings of its configuration.
ARCHITECTURES = {
    "llama": _LLAMA,
    "gpt2": _SIZES,
    "opt": {**_SIZES, "ffn_dim": 64, "word_embed_proj_dim": 32, "init_std": 0.2},
    "gpt_neox": {**_SIZES, "intermediate_size": 64},
    "qwen2": _LLAMA,
    "qwen3": _LLAMA,
    "phi": {**_SIZES, "intermediate_size": 64},
    "phi3": {**_LLAMA, "original_max_position_embeddings": 32, "rope_parameters": _LONG_ROPE},
    "olmo2": _LLAMA,
    "granite": {**_LLAMA, "logits_scaling": 0.5, "attention_multiplier": 0.3},
    "mistral": _WINDOWED,
    "mixtral": {**_WINDOWED, **_EXPERTS},
    "gemma2": {
        **_ALTERNATING,
        "attn_logit_softcapping": 1.0,
        "final_logit_softcapping": 3.0,
        "query_pre_attn_scalar": 8,
    },
    "gemma3_text": {**_ALTERNATING, "query_pre_attn_scalar": 8},
    "gpt_oss": {**_ALTERNATING, **_EXPERTS, "max_position_embeddings": 131072},
    "bloom": _SIZES,
    "mpt": {**_SIZES, "max_seq_len": 2048},
    "falcon": {**_SIZES, "alibi": True},
    "gpt_neo": {**_SIZES, "attention_types": [[["global", "local"], 1]], "window_size": WINDOW},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},
    "jamba": {
        **_LLAMA,
        "attn_layer_period": 2,
        "attn_layer_offset": 1,
        "num_experts": 1,
        "num_experts_per_tok": 1,
        "mamba_d_state": 4,
        "use_mamba_kernels": False,
    },
    "lfm2": {**_LLAMA, "layer_types": ["conv", "full_attention"], "block_multiple_of": 16},
}
_UNLIMITED = {"bloom", "mpt", "mamba"}


def tiny_network(architecture="llama", seed=0, **settings):
    """A new transformers network, in eval mode. The settings override its configuration's."""
    from transformers import AutoConfig, AutoModelForCausalLM

    common = {"vocab_size": VOCABULARY, "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 0}
    # Large weights make each prediction depend clearly on the tokens before it.
    common["initializer_range"] = 0.2
    if architecture not in _UNLIMITED:
        common["max_position_embeddings"] = 2048
    config = AutoConfig.for_model(architecture, **common | ARCHITECTURES[architecture] | settings)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return AutoModelForCausalLM.from_config(config).eval()


@cache
def tiny_model(architecture="llama", tokenizer="byte", chat=False, seed=0, **settings):
    """A loaded `Model`. Equal calls share one, so do not change it."""
    return _load(tiny_network(architecture, seed, **settings), tiny_tokenizer(tokenizer, chat))


def save_tiny_model(folder, architecture="llama", tokenizer="byte", chat=False, seed=0, **settings):
    """Save a network and its tokenizer for `load_model` or `--model`. Gives the folder's name."""
    from transformers.utils import logging

    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    tiny_network(architecture, seed, **settings).save_pretrained(folder)
    logging.set_tqdm_hook(hook)
    tiny_tokenizer(tokenizer, chat).save_pretrained(folder)
    return str(folder)


@cache
def blind_model(tokenizer="byte", chat=False):
    """A model whose output ignores its input: every token has the same embedding."""
    network = tiny_network("llama", tie_word_embeddings=False)
    embeddings = network.get_input_embeddings().weight.data
    embeddings[:] = embeddings[5].clone()
    return _load(network, tiny_tokenizer(tokenizer, chat))


def plain_log_probs(model, ids):
    """The oracle: [len(ids), vocabulary] from the network's own forward pass over one row."""
    with torch.no_grad():
        return model.network(input_ids=torch.tensor([list(ids)])).logits[0].float().log_softmax(-1)


def on_plain_reader(model):
    """The same model on the plain reader, against which every faster path is tested."""
    reader = partial(PlainReader, *model.new_reader.args)
    return replace(model, new_reader=reader, new_writer=reader)


def on_schedule(model, schedule):
    """The same model with another device's sizes."""
    reader, writer = (
        partial(own, schedule=schedule) for own in (model.new_reader, model.new_writer)
    )
    return replace(model, new_reader=reader, new_writer=writer)


def write_texts(model, prompts, max_new_tokens, temperature=0.0, seeds=None, openings=None):
    """The model's answer to each prompt. There may be a limit for each."""
    count = len(prompts)
    limits = [max_new_tokens] * count if isinstance(max_new_tokens, int) else max_new_tokens
    contexts = map(model.tokenizer.context, prompts)
    starts = map(Start, contexts, openings or [""] * count, limits, seeds or [0] * count)
    return model.write(list(starts), temperature)[0]


def _load(network, tokenizer):
    from template_lens.models.loading import load_model

    with progress.quiet():
        return load_model(network, tokenizer=tokenizer)
