"""Small tokenizers, trained on the spot: one like GPT-2's, and one like Llama's SentencePiece."""

import json
import string
from functools import cache

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors, trainers

CONTROLS = ["<unk>", "<s>", "</s>", "<|im_start|>", "<|im_end|>"]
CHAT_TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}"
    "<|im_start|>{{ message.role }}\n{{ message.content | trim }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_CORPUS = [
    "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?",
    "Hana has 14 + 23 = 37 marbles. The answer is 37.\n\nSo she has 37 in all.\n\n",
    'Tom buys 3 apples and 5 pears for $ 8. He says "yes" to Mary (red), then "t".',
    "Reply: yes. Step 1: take the last letter of each word, and add them. Al is the user.",
    "There were 12 roses in the vase. Sam cut 7 - 2 * 4 / 6 of them. system user assistant",
]


def tiny_tokenizer(kind="byte", chat=False):
    """A new transformers tokenizer. Only the "sentencepiece" kind adds BOS to plain text."""
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(_TRAINERS[kind]()),
        unk_token="<unk>",
        bos_token="<s>",
        eos_token="</s>",
        chat_template=CHAT_TEMPLATE if chat else None,
    )


def _train(backend, size, alphabet):
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=CONTROLS, initial_alphabet=alphabet, show_progress=False
    )
    backend.train_from_iterator(_CORPUS, trainer)


@cache
def _byte_level():
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.post_processor = processors.ByteLevel(trim_offsets=True)
    backend.decoder = decoders.ByteLevel()
    _train(backend, 500, pre_tokenizers.ByteLevel.alphabet())
    return backend.to_str()


@cache
def _sentencepiece():
    backend = Tokenizer(models.BPE(unk_token="<unk>", byte_fallback=True))
    digits = pre_tokenizers.Split(Regex(r"\d|\n"), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), digits])
    _train(backend, 250, list(string.ascii_letters + string.digits + string.punctuation))
    backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    backend.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    spaces = decoders.Replace("▁", " ")
    backend.decoder = decoders.Sequence(
        [spaces, decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    state = json.loads(backend.to_str())
    vocabulary = state["model"]["vocab"]
    for byte in range(256):
        vocabulary[f"<0x{byte:02X}>"] = len(vocabulary)
    return json.dumps(state)


_TRAINERS = {"byte": _byte_level, "sentencepiece": _sentencepiece}
