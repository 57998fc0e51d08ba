"""Reading a network and its tokenizer from the Hugging Face Hub or a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from huggingface_hub import utils as hub

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.capabilities import not_causal
from template_lens.models.memory import out_of_memory
from template_lens.models.names import DEFAULT_MODEL


def locate(name: str) -> str:
    """The folder or the Hub name to load."""
    folder = os.path.expanduser(name)  # noqa: PTH111  (Path would raise on an unknown ~user)
    if name and os.path.isdir(folder):  # noqa: PTH112  (and on a name that is too long)
        return folder
    try:
        hub.validate_repo_id(name)
    except ValueError:
        raise TemplateLensError(
            f"{name!r} is neither a folder nor a model's name. Give a folder that save_pretrained "
            f"wrote, or a name on the Hugging Face Hub, such as {DEFAULT_MODEL}."
        ) from None
    return name


def commit(name: str, revision: str | None) -> str | None:
    """The commit of a Hub model that was just loaded. A folder has none."""
    if Path(name).is_dir():
        return None
    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent.name if isinstance(config, str) else revision


def read_config(name: str, **options: Any) -> Any:
    if Path(name).is_dir() and not (Path(name) / "config.json").is_file():
        raise TemplateLensError(
            f"The folder {name} holds no config.json, so it is not a model. Give a folder that "
            "save_pretrained wrote. Load an adapter yourself, and pass the network."
        )
    with _reading("the model", name):
        config = transformers.AutoConfig.from_pretrained(name, **options)
    check_decoder(config, name)
    own_code = "AutoModelForCausalLM" in (getattr(config, "auto_map", None) or {})
    if not own_code and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise not_causal(name, f"its architecture, {config.model_type}, predicts no next token")
    return config


def check_decoder(config: Any, name: str) -> None:
    """Refuse encoders and encoder-decoders, many of which AutoModelForCausalLM would take."""
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    if getattr(config, "is_encoder_decoder", False):
        raise not_causal(name, "it is an encoder-decoder")
    is_decoder = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    if getattr(config, "model_type", None) in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not is_decoder:
        raise not_causal(name, "it is an encoder, which reads in both directions")


def read_tokenizer(name: str, **options: Any) -> Any:
    with _reading("the tokenizer of", name):
        return transformers.AutoTokenizer.from_pretrained(name, **options)


def read_network(
    name: str, config: Any, device: torch.device | str, dtype: Any, **options: Any
) -> torch.nn.Module:
    placement = {} if str(device) == "cpu" else {"device_map": device}
    with _reading("the weights of", name):
        network: torch.nn.Module
        network, report = transformers.AutoModelForCausalLM.from_pretrained(
            name, config=config, dtype=dtype, output_loading_info=True, **placement, **options
        )
    if missing := sorted(report["missing_keys"]):
        # transformers would fill them with random numbers.
        raise not_causal(name, f"its checkpoint lacks {len(missing)} weights, such as {missing[0]}")
    return network


@contextmanager
def _reading(what: str, name: str) -> Iterator[None]:
    """Show downloads but no other bars, and turn any failure into one message."""
    logging = transformers.utils.logging
    hide_downloads = progress.is_quiet() and not hub.are_progress_bars_disabled()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    verbosity = logging.get_verbosity()
    try:
        logging.set_verbosity_error()
        if hide_downloads:
            hub.disable_progress_bars()
        yield
    except Exception as error:
        raise TemplateLensError(f"Could not load {what} {name}: {_cause(error, name)}") from error
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)
        if hide_downloads:
            hub.enable_progress_bars()


def _cause(error: Exception, name: str) -> str:
    text = " ".join(str(error).split())
    if out_of_memory(error):
        return "it does not fit in memory. Use bfloat16, the device auto, or a smaller model."
    if "trust_remote_code" in text:
        return "it runs code of its own. If you trust that code, set trust_remote_code."
    if "gated" in text:
        return "it is gated. Accept its terms on the Hugging Face Hub, and run `hf auth login`."
    if "not a valid git identifier" in text:
        return "it has no such revision. Give a branch, a tag or a commit of that model."
    if Path(name).is_dir():
        return f"{text[:300].rstrip('.')}. Check that the folder is whole, or save it again."
    if "not a valid model identifier" in text or "couldn't connect" in text:
        return (
            "there is no such folder, and no such model could be fetched from the Hugging Face "
            f"Hub. Check the connection and the name, which looks like {DEFAULT_MODEL}."
        )
    return f"{text[:300].rstrip('.')}. Check the name, the revision and the connection."
