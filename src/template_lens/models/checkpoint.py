"""Reading a network and its tokenizer from the Hugging Face Hub or a folder."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import constants, errors, try_to_load_from_cache
from huggingface_hub import utils as hub

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.capabilities import not_causal
from template_lens.models.memory import out_of_memory
from template_lens.models.names import DEFAULT_MODEL
from template_lens.printable import counted

_GGUF = (
    "it is in the GGUF format. Serve it, as with `llama-server -m FILE.gguf`, and give the "
    "server's address as the model. classify and trace need the original checkpoint."
)


def locate(name: str) -> str:
    """The folder or the Hub name to load."""
    folder = os.path.expanduser(name)  # noqa: PTH111  (Path would raise on an unknown ~user)
    if name and os.path.isdir(folder):  # noqa: PTH112  (and on a name that is too long)
        return folder
    if name.lower().endswith(".gguf"):
        raise TemplateLensError(f"Could not load {name}: {_GGUF}")
    if os.path.isfile(folder):  # noqa: PTH113
        raise TemplateLensError(f"{name} is a file. Give the folder that save_pretrained wrote.")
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
        if any(Path(name).glob("*.gguf")):
            raise TemplateLensError(f"Could not load {name}: {_GGUF}")
        raise TemplateLensError(
            f"The folder {name} holds no config.json, so it is not a model. Give a folder that "
            "save_pretrained wrote. Load an adapter yourself, and pass the network."
        )
    with _reading("the model", name, options):
        config = transformers.AutoConfig.from_pretrained(name, **options)
    require_decoder(config, name)
    _network_class(config, name)
    return config


def _network_class(config: Any, name: str) -> Any:
    own_code = "AutoModelForCausalLM" in (getattr(config, "auto_map", None) or {})
    if own_code or type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForCausalLM
    # A model that also takes images is a language model when it is given none.
    if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return transformers.AutoModelForImageTextToText
    raise not_causal(name, f"its architecture, {config.model_type}, predicts no next token")


def require_decoder(config: Any, name: str) -> None:
    """Refuse encoders and encoder-decoders, many of which AutoModelForCausalLM would take."""
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    if getattr(config, "is_encoder_decoder", False):
        raise not_causal(name, "it is an encoder-decoder")
    is_decoder = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    if getattr(config, "model_type", None) in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not is_decoder:
        raise not_causal(name, "it is an encoder, which reads in both directions")


def read_tokenizer(name: str, **options: Any) -> Any:
    with _reading("the tokenizer of", name, options):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        if not getattr(tokenizer, "chat_template", None):
            tokenizer.chat_template = _processors_template(name, options.get("revision"))
        return tokenizer


def _processors_template(name: str, revision: str | None) -> Any:
    """Some models keep their chat template in a file that only their processor reads."""
    try:
        path = transformers.utils.cached_file(name, "chat_template.json", revision=revision)
    except OSError:
        return None
    if path is None:
        return None
    try:
        return json.loads(Path(path).read_text(encoding="utf-8"))["chat_template"]
    except (ValueError, KeyError, TypeError):
        raise ValueError("its chat_template.json holds no chat template") from None


def read_network(
    name: str, config: Any, device: torch.device | str, dtype: Any, **options: Any
) -> tuple[torch.nn.Module, list[str]]:
    """The network, and what the user should know about its weights."""
    placement = {} if str(device) == "cpu" else {"device_map": device}
    with _reading("the weights of", name, options):
        network: torch.nn.Module
        network, report = _network_class(config, name).from_pretrained(
            name, config=config, dtype=dtype, output_loading_info=True, **placement, **options
        )
    if missing := sorted(report["missing_keys"]):
        # transformers would fill them with random numbers.
        raise not_causal(name, f"its checkpoint lacks {len(missing)} weights, such as {missing[0]}")
    notes = []
    if unused := sorted(report["unexpected_keys"]):
        notes.append(
            f"The configuration of {name} leaves {counted(len(unused), 'saved weight')} unused, "
            f"such as {unused[0]}. If the model was trained with them, this is not that model."
        )
    return network, notes


@contextmanager
def _reading(what: str, name: str, options: dict[str, Any]) -> Iterator[None]:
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
        cause = _cause(error, name, options.get("revision"))
        raise TemplateLensError(f"Could not load {what} {name}: {cause}") from error
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)
        if hide_downloads:
            hub.enable_progress_bars()


def _cause(error: Exception, name: str, revision: str | None) -> str:
    """By the kind of the error where it has one, since its text holds the user's own name."""
    text = " ".join(str(error).split())
    if out_of_memory(error):
        return "it does not fit in memory. Use bfloat16, the device auto, or a smaller model."
    if "trust_remote_code" in text.replace(name, ""):
        return "it runs code of its own. If you trust that code, set trust_remote_code."
    if Path(name).is_dir():
        return f"{text[:300].rstrip('.')}. Check that the folder is whole, or save it again."
    if _is_from(error, errors.GatedRepoError):
        return "it is gated. Accept its terms on the Hugging Face Hub, and run `hf auth login`."
    if _is_from(error, errors.RevisionNotFoundError):
        return "it has no such revision. Give a branch, a tag or a commit of that model."
    if _is_from(error, errors.RepositoryNotFoundError):
        return (
            "there is no such folder, and no such model on the Hugging Face Hub. Check the name, "
            f"which looks like {DEFAULT_MODEL}. For a private model, run `hf auth login`."
        )
    if _is_from(error, errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled):
        return _not_downloaded(name, revision)
    if "gguf" in name.lower():
        return _GGUF
    return f"{text[:300].rstrip('.')}. Check the name, the revision and the connection."


def _not_downloaded(name: str, revision: str | None) -> str:
    if constants.HF_HUB_OFFLINE:
        why, remedy = "HF_HUB_OFFLINE is set", "Unset it"
    else:
        why, remedy = "the Hugging Face Hub could not be reached or refused", "Check the connection"
    if revision is not None:
        return (
            f"its revision {revision} has not been downloaded, and {why}. {remedy}, or give a "
            "revision that has been."
        )
    if isinstance(try_to_load_from_cache(name, "config.json"), str):
        return f"only some of its files have been downloaded, and {why}. {remedy}."
    return (
        f"there is no such folder, and no such model could be fetched: {why}. {remedy}, "
        f"and check the name, which looks like {DEFAULT_MODEL}."
    )


def _is_from(error: BaseException | None, *kinds: type[BaseException]) -> bool:
    while error is not None and not isinstance(error, kinds):
        error = error.__cause__
    return error is not None
