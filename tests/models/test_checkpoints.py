"""Checkpoints as they are published: with images, adapters, spare weights and other formats."""

import json
from pathlib import Path

import pytest
import torch
import transformers
from huggingface_hub import errors

from template_lens import Problem, TemplateLensError, classify, load_model
from template_lens.models.plain import PlainReader
from tests.support import (
    plain_log_probs,
    save_tiny_model,
    tiny_network,
    tiny_tokenizer,
    write_texts,
)
from tests.support.vocabularies import CHAT_TEMPLATE

HANA = Problem("Hana has 14 marbles and wins 23.", answer="Hana has 14 + 23 = 37.")
TEXT = {
    "vocab_size": 512,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
}
SIZES = {"hidden_size": 16, "intermediate_size": 16}
WITH_IMAGES = {
    "mistral3": {
        "text_config": {"model_type": "mistral", **TEXT},
        "vision_config": {"model_type": "pixtral", **TEXT, **SIZES, "head_dim": 8},
    },
    "qwen3_vl": {
        "text_config": {
            **TEXT,
            "rope_parameters": {"rope_type": "default", "mrope_section": [4, 2, 2]},
        },
        "vision_config": {**SIZES, "depth": 1, "num_heads": 2, "out_hidden_size": 32},
    },
}


@pytest.fixture
def folder(tmp_path):
    return Path(save_tiny_model(tmp_path / "model"))


def assert_read_as_a_forward_pass(model, ids):
    reader = model.open_reader()
    nodes = reader.root.walk(ids)[1:]
    expected = plain_log_probs(model, ids)
    for node in nodes:
        ((_, log_probs),) = reader.distributions([node])
        torch.testing.assert_close(log_probs[0], expected[node.depth - 1], atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", WITH_IMAGES)
def test_a_model_that_also_takes_images_loads_by_name_as_it_does_when_passed(kind, tmp_path):
    config = transformers.AutoConfig.for_model(kind, **WITH_IMAGES[kind])
    network = transformers.AutoModelForImageTextToText.from_config(config).eval()
    network.save_pretrained(tmp_path)
    tiny_tokenizer(chat=True).save_pretrained(tmp_path)
    named, passed = load_model(tmp_path), load_model(network, tokenizer=tmp_path)
    assert_read_as_a_forward_pass(named, [5, 6, 7, 8])
    assert classify(named, HANA, variants=3).words == classify(passed, HANA, variants=3).words


def test_a_template_that_only_the_processor_would_read_is_used(folder):
    (folder / "chat_template.json").write_text(json.dumps({"chat_template": CHAT_TEMPLATE}))
    assert "<|im_start|>user\nHi" in load_model(folder).tokenizer.context("Hi").text
    (folder / "chat_template.json").write_text("[]")
    with pytest.raises(TemplateLensError, match=r"chat_template\.json holds no chat template"):
        load_model(folder)


def test_saved_weights_that_are_not_used_get_a_note(folder):
    assert load_model(folder).notes == ()
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))
    (note,) = classify(load_model(folder), HANA, variants=2).notes
    assert "9 saved weights unused, such as model.layers.1." in note


def test_an_ordinary_token_among_the_checkpoints_end_tokens_ends_the_answer():
    network, tokenizer = tiny_network(), tiny_tokenizer()
    ids = torch.tensor([tokenizer.encode("Hana has")])
    written = network.generate(ids, max_new_tokens=4, do_sample=False)[0, ids.shape[1] :].tolist()
    network.generation_config.eos_token_id = [2, written[2]]
    model = load_model(network, tokenizer=tokenizer)
    (answer,) = write_texts(model, ["Hana has"], max_new_tokens=9)
    assert (answer.text, answer.cut_off) == (tokenizer.decode(written[:2]), False)


def test_a_configurations_default_is_no_end_token_in_another_vocabulary():
    default = transformers.GPT2Config().eos_token_id
    network = tiny_network("gpt2", eos_token_id=default)
    assert load_model(network, tokenizer=tiny_tokenizer()).tokenizer.stop_ids == {2}


def adapted(kind, **options):
    peft = pytest.importorskip("peft")
    config = getattr(peft, kind)(task_type="CAUSAL_LM", **options)
    return peft.get_peft_model(tiny_network(), config).eval()


@pytest.mark.parametrize("switch", [None, [6, 7]])
def test_an_adapter_that_tokens_switch_on_is_read_plainly(switch):
    network = adapted("LoraConfig", init_lora_weights=False, alora_invocation_tokens=switch)
    model = load_model(network, tokenizer=tiny_tokenizer())
    assert (type(model.open_reader()) is PlainReader) == bool(switch)
    assert type(model.new_writer()) is type(model.open_reader())
    ids = [5, 6, 7, 8, 9]
    reader = model.open_reader()
    for node in reader.root.walk(ids)[1:]:
        ((_, log_probs),) = reader.distributions([node])
        expected = plain_log_probs(model, ids[: node.depth])[-1]
        torch.testing.assert_close(log_probs[0], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["PromptTuningConfig", "PrefixTuningConfig"])
def test_a_prompt_tuning_adapter_is_refused_as_one(kind):
    with pytest.raises(TemplateLensError, match="prompt-tuning adapter"):
        load_model(adapted(kind, num_virtual_tokens=3), tokenizer=tiny_tokenizer())


def test_a_gguf_file_is_to_be_served(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.gguf").write_bytes(b"GGUF\x03\0\0\0")
    for name in ("model.gguf", tmp_path / "model.gguf", tmp_path):
        with pytest.raises(TemplateLensError, match=r"GGUF format\. Serve it"):
            load_model(name)


def test_another_file_is_not_its_folder(folder):
    with pytest.raises(TemplateLensError, match=r"is a file\. Give the folder"):
        load_model(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("name", "revision", "cause"),
    [
        ("nobody/gated-attention", None, "no such model could be fetched: HF_HUB_OFFLINE is set"),
        ("nobody/trust_remote_code", None, "no such model could be fetched"),
        ("nobody/model", "step-9", "revision step-9 has not been downloaded, and HF_HUB_OFFLINE"),
    ],
)
def test_offline_the_cause_is_the_true_one(name, revision, cause, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(TemplateLensError, match=cause):
        load_model(name, revision=revision)


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (errors.GatedRepoError, "it is gated"),
        (errors.RepositoryNotFoundError, "no such model on the Hugging Face Hub"),
        (errors.RevisionNotFoundError, "no such revision"),
    ],
)
def test_the_hubs_refusal_is_told_by_its_kind(kind, cause, monkeypatch):
    def refuse(name, **options):
        raise OSError(f"{name} was refused") from kind.__new__(kind)

    monkeypatch.setattr(transformers.AutoConfig, "from_pretrained", refuse)
    with pytest.raises(TemplateLensError, match=cause):
        load_model("nobody/gated-attention")
