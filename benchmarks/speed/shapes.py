"""Networks with random weights in the shape of real ones, and a tokenizer, with no download."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any

from template_lens.models.model import Model


def _llama(width: int, inner: int, layers: int, heads: int, shared: int, tokens: int) -> dict:
    return {
        "hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "num_key_value_heads": shared,
        "vocab_size": tokens,
        "max_position_embeddings": 131_072,
    }


SHAPES = {
    "llama-3-8b": _llama(4096, 14_336, 32, 32, 8, 128_256),
    "smollm2-135m": _llama(576, 1536, 30, 9, 3, 49_152) | {"tie_word_embeddings": True},
    # One of the 135M's layers and its vocabulary, on which memory depends, at little cost in time.
    "thin": _llama(72, 1536, 1, 9, 3, 49_152) | {"head_dim": 64},
    "tiny": _llama(32, 64, 2, 4, 2, 4096),
}
RANDOM = "random weights: "
_END = "<|end|>"


def random_model(shape: str, texts: Iterable[str], device: str | None, dtype: str | None) -> Model:
    """The shape with seeded weights, and a tokenizer that is learnt from the texts."""
    import torch
    from transformers import AutoModelForCausalLM, LlamaConfig

    from template_lens import load_model
    from template_lens.models.devices import choose_device, choose_dtype

    config = LlamaConfig(**SHAPES[shape], bos_token_id=0, eos_token_id=0, pad_token_id=0)
    place = choose_device(device)
    torch.manual_seed(0)
    with place:
        network = AutoModelForCausalLM.from_config(config, dtype=choose_dtype(dtype, place))
    model = load_model(network.eval(), tokenizer=_tokenizer(texts, config.vocab_size))
    return replace(model, info=model.info.model_copy(update={"name": RANDOM + shape}))


def _tokenizer(texts: Iterable[str], size: int) -> Any:
    """Byte pairs with a token for each digit. Words that are never produced fill it to `size`."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
    from transformers import PreTrainedTokenizerFast
    from wordfreq import iter_wordlist

    backend = Tokenizer(models.BPE())
    splits = [pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Sequence(splits), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=[_END],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator(texts, trainer)
    saved = json.loads(backend.to_str())
    known = saved["model"]["vocab"]
    words = (f"Ġ{word}" for word in iter_wordlist("en") if word.isascii() and word.isalpha())
    spare = (word for word in chain(words, (f"Ġx{n}" for n in count())) if word not in known)
    known.update(zip(list(islice(spare, size - len(known))), count(len(known))))
    filled = Tokenizer.from_str(json.dumps(saved))
    return PreTrainedTokenizerFast(tokenizer_object=filled, eos_token=_END)
