"""captum's `LLMAttribution` with `FeatureAblation`, on a result's own slots and replacements."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from captum.attr import FeatureAblation, LLMAttribution, TextTemplateInput
from numpy.typing import NDArray

from template_lens.results.records import SlotValues, Usage

# Few, because captum's token-by-token modes read the whole context again for each.
_CHECKED_TOKENS = 4


@dataclass(frozen=True)
class Subject:
    """What is attributed: the exact context, the prompt inside it, and the answer."""

    context: str
    prompt: str
    answer: str
    slots: Sequence[SlotValues]

    def context_with(self, values: Sequence[str]) -> str:
        text, offset = self.context, self.context.rindex(self.prompt)
        places = [
            (span, value)
            for slot, value in zip(self.slots, values, strict=True)
            for span in slot.spans
        ]
        for (start, end), value in sorted(places, reverse=True):
            text = text[: offset + start] + value + text[offset + end :]
        return text

    def values(self, variant: int) -> list[str]:
        return [slot.values[variant] for slot in self.slots]


class Ablation:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        self._network = network
        self._tokenizer = tokenizer
        self._captum = LLMAttribution(FeatureAblation(network), tokenizer)

    def attribute(
        self, subject: Subject, spans: Sequence[tuple[int, int]]
    ) -> tuple[NDArray[np.float32], Usage]:
        """The fall in each answer span's log-probability, as [replacement, span, slot]."""
        target, offsets = self._target(subject)
        passes: list[int] = []
        # captum calls `forward` itself, which skips the hooks of the whole network.
        hook = self._network.get_input_embeddings().register_forward_pre_hook(
            lambda _, inputs: passes.append(inputs[0].numel())
        )
        started = time.perf_counter()
        with hook:
            by_token = [
                self._ablate(subject, variant, target, forward_in_tokens=False)
                for variant in range(1, len(subject.slots[0].values))
            ]
        seconds = time.perf_counter() - started
        overlaps = np.array(
            [[first < end and start < last for first, last in offsets] for start, end in spans]
        )
        usage = Usage(seconds=seconds, forward_passes=len(passes), tokens=sum(passes))
        return overlaps @ torch.stack(by_token).cpu().numpy(), usage

    def check(self, subject: Subject) -> dict[str, float]:
        """How far each of captum's modes is from plain forward passes, in log-probability."""
        subject = Subject(subject.context, subject.prompt, subject.answer, subject.slots[:1])
        target = self._target(subject)[0][:_CHECKED_TOKENS]
        original, replaced = (self._plain(subject, variant, target) for variant in (0, 1))
        modes = {
            "forward_in_tokens=False": {"forward_in_tokens": False},
            "use_cached_outputs=False": {},
            "use_cached_outputs=True": {"use_cached_outputs": True},
        }
        return {
            name: float(
                (self._ablate(subject, 1, target, **mode)[:, 0] - (original - replaced)).abs().max()
            )
            for name, mode in modes.items()
        }

    @torch.no_grad()
    def _ablate(
        self, subject: Subject, variant: int, target: torch.Tensor, **mode: bool
    ) -> torch.Tensor:
        # Given text, captum would add a second BOS to a context that already holds one.
        template = TextTemplateInput(
            lambda *values: self._encode(subject.context_with(values)),
            values=subject.values(0),
            baselines=subject.values(variant),
        )
        options = {"use_cached_outputs": False, **mode}
        return self._captum.attribute(template, target=target, **options).token_attr

    @torch.no_grad()
    def _plain(self, subject: Subject, variant: int, target: torch.Tensor) -> torch.Tensor:
        context = self._encode(subject.context_with(subject.values(variant)))
        ids = torch.cat([context, target[None]], dim=1).to(self._network.device)
        logits = self._network(ids, use_cache=False).logits[0, -len(target) - 1 : -1]
        return logits.log_softmax(-1)[range(len(target)), target]

    def _encode(self, text: str) -> torch.Tensor:
        return self._tokenizer(text, add_special_tokens=False, return_tensors="pt").input_ids

    def _target(self, subject: Subject) -> tuple[torch.Tensor, list[tuple[int, int]]]:
        """The answer's tokens as the whole text has them, and their spans in the answer."""
        whole = self._tokenizer(
            subject.context + subject.answer, add_special_tokens=False, return_offsets_mapping=True
        )
        join = len(subject.context)
        spans = [(start - join, end - join) for start, end in whole.offset_mapping if end > join]
        return torch.tensor(whole.input_ids[-len(spans) :]), spans
