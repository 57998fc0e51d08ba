"""Real servers, each in a process of its own, on a free port of 127.0.0.1.

python -m tests.models.real_server smol.gguf   writes the 135M model as a file for llama-server.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SECONDS_TO_START = 240


class Running(NamedTuple):
    address: str
    process: subprocess.Popen


def transformers_serve(model):
    """The model must be downloaded already."""
    program = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    return _running([*program, "--device", "cpu", "--dtype", "float32"])


def llama_server(gguf):
    return _running(["llama-server", "-m", gguf, "--threads", "1", "--ctx-size", "2048"])


@contextmanager
def _running(command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=offline) as process,
    ):
        try:
            deadline = time.monotonic() + _SECONDS_TO_START
            while not _is_healthy(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.2)
            yield Running(f"http://127.0.0.1:{port}/v1", process)
        finally:
            process.kill()


def _is_healthy(port):
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def write_gguf(path):
    """SmolLM2-135M-Instruct in float32, so that its numbers are those of transformers."""
    import gguf
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network = AutoModelForCausalLM.from_pretrained(SMOLLM, dtype="float32")
    config, writer = network.config, gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    _add_vocabulary(writer, AutoTokenizer.from_pretrained(SMOLLM))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in network.named_parameters():
        weight = parameter.detach()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates a head's two halves together, and llama.cpp its neighbours.
            halves = weight.unflatten(0, (-1, 2, config.head_dim // 2))
            weight = halves.transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, tokenizer):
    from gguf import TokenType

    ids, controls = range(len(tokenizer)), tokenizer.added_tokens_decoder
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(ids)))
    writer.add_token_types(
        [TokenType.CONTROL if own in controls else TokenType.NORMAL for own in ids]
    )
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)


if __name__ == "__main__":
    write_gguf(sys.argv[1])
