import copy
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers

from template_lens import TemplateLensError, load_model, progress
from template_lens.models.plain import PlainReader
from tests.support import (
    plain_log_probs,
    save_tiny_model,
    tiny_model,
    tiny_network,
    tiny_tokenizer,
    write_texts,
)

SMALL = {"vocab_size": 512, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def last_reading(model, ids=(5, 6, 7)):
    reader = model.open_reader()
    ((_, log_probs),) = reader.distributions(reader.root.walk(ids)[-1:])
    return log_probs[0]


@pytest.fixture
def folder(tmp_path):
    return Path(save_tiny_model(tmp_path / "model"))


def test_a_folder_loads_in_float32_whatever_it_was_saved_in(folder, capfd):
    tiny_network().to(torch.bfloat16).save_pretrained(folder)
    capfd.readouterr()
    with progress.quiet():
        info = load_model(folder, device="cpu").info
    assert capfd.readouterr() == ("", "")
    assert (info.name, info.dtype, info.device) == (str(folder), "float32", "cpu")
    assert info.parameters == tiny_network().num_parameters()
    assert info.versions["transformers"] == transformers.__version__
    assert load_model(folder, dtype="auto", device="auto").info.dtype == "bfloat16"
    assert load_model(folder, dtype=torch.float16).info.dtype == "float16"


def test_a_loaded_network_is_read_in_eval_mode_and_left_as_it_was():
    network = tiny_network("gpt2", resid_pdrop=0.5).train()
    network.transformer.h[0].eval()
    tokenizer = tiny_tokenizer()
    tokenizer.padding_side = "left"
    tokenizer.backend_tokenizer.enable_truncation(2)

    def state():
        return copy.deepcopy(
            (
                [part.training for part in network.modules()],
                [(w.requires_grad, w.grad, w.sum().item()) for w in network.parameters()],
                vars(network.config),
                network.generation_config.to_dict(),
                tokenizer.backend_tokenizer.to_str(),
                (tokenizer.padding_side, tokenizer.pad_token),
                torch.get_rng_state().tolist(),
            )
        )

    before = state()
    model = load_model(network, tokenizer=tokenizer)
    context = model.tokenizer.context("Hana has </s> 14 marbles")
    assert len(model.tokenizer.encode(context, "").ids) > 2
    write_texts(model, ["Hana has </s> 14 marbles"], max_new_tokens=2, temperature=1.0, seeds=[0])
    found = last_reading(model)
    assert state() == before and not found.requires_grad
    torch.testing.assert_close(found, plain_log_probs(tiny_model("gpt2"), [5, 6, 7])[-1])


class Bag(torch.nn.Module):
    """Predicts from the sum of the embeddings so far, or of all of them."""

    def __init__(self, causal=True):
        super().__init__()
        self.table, self.causal = torch.nn.Embedding(512, 512), causal

    def forward(self, input_ids, attention_mask=None):
        states = self.table(input_ids)
        logits = states.cumsum(1) if self.causal else states + states.mean(1, keepdim=True)
        return SimpleNamespace(logits=logits)


class OwnConfig(transformers.PreTrainedConfig):
    model_type = "own"


class OwnModel(transformers.PreTrainedModel):
    config_class = OwnConfig

    def __init__(self):
        super().__init__(OwnConfig())
        self.bag = Bag()

    def forward(self, input_ids, **options):
        return self.bag(input_ids)


@pytest.mark.parametrize("kind", [Bag, OwnModel])
def test_a_users_own_network_is_read_plainly_and_the_user_is_told(kind, capsys):
    model = load_model(kind(), tokenizer=tiny_tokenizer())
    assert type(model.open_reader()) is PlainReader
    assert "without a cache" in " ".join(capsys.readouterr().err.split())
    torch.testing.assert_close(last_reading(model), plain_log_probs(model, [5, 6, 7])[-1])
    assert write_texts(model, ["Hana has"], max_new_tokens=2, seeds=[0])[0].cut_off


def test_a_known_architecture_that_was_altered_fails_the_check():
    network = tiny_network()
    network.model.embed_tokens.register_forward_hook(lambda _, __, states: states.cumsum(1))
    model = load_model(network, tokenizer=tiny_tokenizer())
    assert "check of the cache" in model.notes[0] and type(model.new_writer()) is PlainReader
    torch.testing.assert_close(last_reading(model), plain_log_probs(model, [5, 6, 7])[-1])


def test_a_window_that_the_layers_do_not_declare_is_not_trusted():
    model = load_model(tiny_network(sliding_window=64), tokenizer=tiny_tokenizer())
    assert "sliding windows" in model.notes[0]


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (lambda: transformers.BertForMaskedLM(transformers.BertConfig(**SMALL)), "an encoder,"),
        (lambda: transformers.BertLMHeadModel(transformers.BertConfig(**SMALL)), "an encoder,"),
        (lambda: Bag(causal=False), "depend on later tokens"),
        (lambda: tiny_network().model, "no logits"),
        (lambda: tiny_network(vocab_size=20), "tokenizer that it was trained with"),
        (
            lambda: transformers.LlamaForSequenceClassification(tiny_network().config),
            "not a causal",
        ),
    ],
)
def test_a_network_that_is_not_causal_is_refused(network, cause):
    with pytest.raises(TemplateLensError, match=cause):
        load_model(network(), tokenizer=tiny_tokenizer())


@pytest.mark.parametrize("kind", ["bert", "roberta", "t5", "bart", "vit"])
def test_a_folder_that_is_not_causal_is_refused_before_its_weights_load(kind, tmp_path):
    transformers.AutoConfig.for_model(kind).save_pretrained(tmp_path)
    with pytest.raises(TemplateLensError, match="not a causal language model"):
        load_model(tmp_path)


def test_a_checkpoint_with_no_head_is_refused(folder):
    tiny_network().model.save_pretrained(folder)
    with pytest.raises(TemplateLensError, match=r"lacks .* lm_head"):
        load_model(folder)


@pytest.mark.parametrize(
    ("pattern", "content", "cause"),
    [
        ("config.json", None, "no config.json"),
        ("config.json", "{", "Could not load the model"),
        ("config.json", '{"model_type": "unheard-of"}', "Could not load the model"),
        ("*.safetensors", None, "Could not load the weights"),
        ("*.safetensors", "torn", "Could not load the weights"),
        ("tokenizer*", None, "tokenizer"),
    ],
)
def test_a_damaged_folder_is_one_message(folder, pattern, content, cause):
    for path in folder.glob(pattern):
        path.unlink() if content is None else path.write_text(content)
    with pytest.raises(TemplateLensError, match=cause):
        load_model(folder)


def test_a_models_own_code_needs_trust(tmp_path):
    config = {"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(TemplateLensError, match="set trust_remote_code"):
        load_model(tmp_path)


def test_an_unknown_name_is_one_message(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(TemplateLensError, match="no such folder, and no such model"):
        load_model("nobody/no-such-model")


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("", {}, "neither a folder nor"),
        ("./no/such/folder", {}, "neither a folder nor"),
        (None, {}, "cannot be a NoneType"),
        ("any", {"device": "cuda:99"}, "no device 'cuda:99'"),
        ("any", {"device": "abacus"}, "no device 'abacus'"),
        ("any", {"dtype": "int8"}, "dtype cannot be 'int8'"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_fetched(model, options, cause):
    with pytest.raises(TemplateLensError, match=cause):
        load_model(model, **options)


def test_a_loaded_network_needs_a_fast_tokenizer_and_is_never_cast():
    for options, cause in [
        ({}, "needs its tokenizer"),
        ({"tokenizer": transformers.ByT5Tokenizer()}, "not a fast"),
        ({"tokenizer": tiny_tokenizer(), "dtype": "bfloat16"}, "never changed"),
    ]:
        with pytest.raises(TemplateLensError, match=cause):
            load_model(tiny_network(), **options)


def test_a_token_that_the_network_lacks_is_refused():
    with pytest.raises(TemplateLensError, match="token 600, but the network knows only 512"):
        last_reading(tiny_model(), [5, 600])


def test_a_text_longer_than_the_context_is_refused_with_both_lengths():
    model = tiny_model("gpt2", max_position_embeddings=16)
    model.require_room(16)
    with pytest.raises(TemplateLensError, match=r"17 tokens.*only 16") as caught:
        model.require_room(17)
    assert caught.value.reason == "too long"
