"""`load_model`: from a name, a folder or a loaded network to a model that can be read."""

import os
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import torch

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models import capabilities, checkpoint
from template_lens.models.cached import CachedReader
from template_lens.models.devices import choose_device, choose_dtype, dtype_name
from template_lens.models.model import Model
from template_lens.models.names import DEFAULT_MODEL
from template_lens.models.network import Network
from template_lens.models.plain import PlainReader, StepReader
from template_lens.models.tokenizer import Tokenizer
from template_lens.results.records import ModelInfo


def load_model(
    model: str | os.PathLike[str] | torch.nn.Module = DEFAULT_MODEL,
    *,
    tokenizer: Any = None,
    device: str | torch.device | None = None,
    dtype: str | torch.dtype | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
) -> Model:
    """The local side of the public `load_model`, which describes the arguments."""
    options = {"revision": revision, "trust_remote_code": trust_remote_code}
    if isinstance(tokenizer, str | os.PathLike):
        location = checkpoint.locate(os.fspath(tokenizer))
        tokenizer = checkpoint.read_tokenizer(location, trust_remote_code=trust_remote_code)
    if isinstance(model, torch.nn.Module):
        network = Network(model)
        name = str(getattr(model, "name_or_path", "") or type(model).__name__)
        _require_as_loaded(network, tokenizer, device, dtype)
        checkpoint.require_decoder(getattr(model, "config", None), name)
        return assemble(network, _wrap(tokenizer, model, name), name, revision)
    if not isinstance(model, str | os.PathLike):
        raise TemplateLensError(
            f"A model cannot be a {type(model).__name__}. Give its name on the Hugging Face Hub, "
            "its folder, or a loaded torch network."
        )
    place = choose_device(device)
    precision = choose_dtype(dtype, place)
    name = checkpoint.locate(os.fspath(model))
    config = checkpoint.read_config(name, **options)
    if tokenizer is None:
        tokenizer = checkpoint.read_tokenizer(name, **options)
    _require_tokenizer(tokenizer, name)
    spread = device == "auto" and place.type != "cpu"
    module, notes = checkpoint.read_network(
        name, config, "auto" if spread else place, precision, **options
    )
    commit = checkpoint.commit(name, revision)
    return assemble(Network(module), _wrap(tokenizer, module, name), name, commit, notes)


def load_tokenizer(
    tokenizer: Any, *, revision: str | None = None, trust_remote_code: bool = False
) -> Tokenizer:
    """A tokenizer with no network, from its name, its folder or the loaded one."""
    name = type(tokenizer).__name__
    if isinstance(tokenizer, str | os.PathLike):
        name = checkpoint.locate(os.fspath(tokenizer))
        options = {"revision": revision, "trust_remote_code": trust_remote_code}
        tokenizer = checkpoint.read_tokenizer(name, **options)
    _require_tokenizer(tokenizer, name)
    return Tokenizer(tokenizer)


def _require_as_loaded(network: Network, tokenizer: Any, device: Any, dtype: Any) -> None:
    if tokenizer is None:
        raise TemplateLensError(
            "A loaded network needs its tokenizer: load_model(network, tokenizer=tokenizer)."
        )
    here = network.device
    place = here if device in (None, "auto") else choose_device(device)
    moved = place.type != here.type or (place.index or 0) not in (here.index or 0, 0)
    cast = dtype not in (None, "auto") and choose_dtype(dtype, here) != network.dtype
    if moved or cast:
        raise TemplateLensError(
            f"The network is in {dtype_name(network.dtype)} on {here}, and a loaded network is "
            "never changed. Move it yourself with network.to(...), and leave out device and dtype."
        )


def _require_tokenizer(tokenizer: Any, name: str) -> None:
    if not hasattr(getattr(tokenizer, "backend_tokenizer", None), "to_str"):
        raise TemplateLensError(
            f"The tokenizer of {name}, a {type(tokenizer).__name__}, is not a fast transformers "
            "tokenizer, so it cannot say where its tokens lie in a text. Pass one that is, such as "
            "PreTrainedTokenizerFast(tokenizer_file='tokenizer.json')."
        )
    # For a folder with no tokenizer files, transformers makes a tokenizer with no vocabulary.
    if len(tokenizer) <= len(set(tokenizer.all_special_ids)) + 1:
        raise TemplateLensError(
            f"{name} has no tokenizer. Save one beside it with tokenizer.save_pretrained."
        )


def _wrap(tokenizer: Any, module: torch.nn.Module, name: str) -> Tokenizer:
    _require_tokenizer(tokenizer, name)
    stops = getattr(getattr(module, "generation_config", None), "eos_token_id", None)
    stops = [stops] if isinstance(stops, int) else stops or []
    # A configuration made by hand often keeps a default that is an ordinary token here.
    default = getattr(type(getattr(module, "config", None)), "eos_token_id", None)
    if stops == [default] and default not in tokenizer.added_tokens_decoder:
        stops = []
    return Tokenizer(tokenizer, stops)


def assemble(
    network: Network,
    tokenizer: Tokenizer,
    name: str,
    revision: str | None,
    notes: Sequence[str] = (),
) -> Model:
    """Check the network, and give it the fastest reader that is right for it."""
    sample = capabilities.take_sample(network, tokenizer, name)
    network.selects_logits = capabilities.can_select_logits(network, sample)
    obstacle = capabilities.why_not_cached(network, sample)
    if obstacle:
        notes = [*notes, f"{name} is read without a cache, which is exact but slower: {obstacle}."]
    for note in notes:
        progress.note(note)
    reader = PlainReader if obstacle else CachedReader
    writer = StepReader if obstacle and capabilities.can_step(network, sample) else reader
    return Model(
        _describe(network, name, revision),
        tokenizer,
        new_reader=partial(reader, network),
        new_writer=partial(writer, network),
        context_length=network.context_length,
        network=network.module,
        notes=tuple(notes),
    )


def _describe(network: Network, name: str, revision: str | None) -> ModelInfo:
    return ModelInfo(
        name=name,
        revision=revision,
        dtype=dtype_name(network.dtype),
        device=str(network.device),
        parameters=sum(weight.numel() for weight in network.module.parameters()),
        versions={name: version(name) for name in ("template-lens", "torch", "transformers")},
    )
