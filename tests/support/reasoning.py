"""Tiny models that are taught one reply, under templates that behave like reasoning models'."""

from functools import cache
from typing import NamedTuple

import torch

from template_lens import load_model, progress
from tests.support.tiny import tiny_network
from tests.support.vocabularies import tiny_tokenizer

QUESTION = "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?"
# The thinking ends on another value than the reply, so a grade shows which was read.
THOUGHT, REPLY = "The answer is 12.", "Hana has 14 + 23 = 37 marbles."
ANALYSIS = "<|channel|>analysis<|message|>"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"

_TURNS = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\nOPENING{% endif %}"
)
_OFF = "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% else %}OPENING{% endif %}"
_CHANNELS = (
    "{% for m in messages %}<|start|>{{ m.role }}{% if m.role == 'assistant' %}"
    "<|channel|>final{% endif %}<|message|>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant{% endif %}"
)
_UNKNOWN = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.reasoning_content %}"
    "<think>{{ m.reasoning_content }}<|im_end|></think>{% endif %}{{ m.content }}<|im_end|>"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


class Family(NamedTuple):
    template: str
    answer: str
    end: str
    controls: tuple[str, ...] = ()
    # Added tokens that are not special, as Qwen's <think> is.
    added: tuple[str, ...] = ()


_TAGS = ("<think>", "</think>")
FAMILIES = {
    # As Qwen3.
    "block": Family(
        _TURNS.replace("OPENING", _OFF.replace("OPENING", "")),
        f"<think>\n{THOUGHT}\n</think>\n\n{REPLY}",
        "<|im_end|>",
        added=_TAGS,
    ),
    # As DeepSeek-R1 and Qwen3.5. Its first token would merge with the context's last.
    "opened": Family(
        _TURNS.replace("OPENING", _OFF.replace("OPENING", "<think>\n")),
        f"\n\n{THOUGHT}\n</think>\n\n{REPLY}",
        "<|im_end|>",
        controls=_TAGS,
    ),
    # As gpt-oss: <|end|> closes the thinking, and in earlier turns the reply too.
    "channels": Family(
        _CHANNELS,
        f"{ANALYSIS}{THOUGHT}{FINAL}{REPLY}",
        "<|return|>",
        controls=("<|start|>", "<|end|>", "<|channel|>", "<|message|>", "<|return|>"),
    ),
    # Only the template shows that the token which ends a turn also ends thinking.
    "one closer": Family(_UNKNOWN, f"<think>{THOUGHT}<|im_end|></think>{REPLY}<|im_end|>", "</s>"),
}


def reasoning_tokenizer(family, kind="byte"):
    own = FAMILIES[family]
    tokenizer = tiny_tokenizer(kind)
    tokenizer.add_tokens(list(own.controls), special_tokens=True)
    tokenizer.add_tokens(list(own.added))
    tokenizer.chat_template = own.template
    return tokenizer


class Taught(NamedTuple):
    model: object
    # What transformers' own `generate` gives for QUESTION: the context's tokens, and the answer's.
    context: list[int]
    written: list[int]


@cache
def taught(family):
    own, tokenizer = FAMILIES[family], reasoning_tokenizer(family)
    turns = [{"role": "user", "content": QUESTION}]
    context = tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
    answer = tokenizer.encode(own.answer + own.end, add_special_tokens=False)
    network = tiny_network(eos_token_id=answer[-1], initializer_range=0.05, num_hidden_layers=1)
    ids, labels = torch.tensor([context + answer]), torch.tensor([[-100] * len(context) + answer])
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(150):
        optimizer.zero_grad()
        network(ids, labels=labels).loss.backward()
        optimizer.step()
    written = network.generate(ids[:, : len(context)], max_new_tokens=200, do_sample=False)
    assert written[0, len(context) :].tolist() == answer
    with progress.quiet():
        return Taught(load_model(network, tokenizer=tokenizer), context, answer[:-1])
