"""Finding where inside a model a word's content travels, by activation patching.

1. Choose the word, and find the slots that it depends on.
2. For each slot, draw variants that change it alone, and line up with the original.
3. Patch the residual stream at each layer, at each word that differs and at the read position.
4. Estimate every head's effect from one gradient, and patch the likeliest exactly.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any, cast

import regex

from template_lens import progress
from template_lens.analysis import text_half
from template_lens.analysis.locate.pairs import Aligned, Aligner
from template_lens.analysis.reading.contexts import answer_of, context_of, resolved
from template_lens.analysis.vary import variation_of
from template_lens.errors import TemplateLensError
from template_lens.models.anatomy import Anatomy
from template_lens.models.backend import Backend, require
from template_lens.models.model import Model
from template_lens.models.patching import Patcher, first_difference
from template_lens.models.tokenizer import Context
from template_lens.printable import counted, one_line
from template_lens.results.location import Head, Location, Path, Place
from template_lens.results.records import Usage
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.formula import names
from template_lens.text.carrying.decision import Decision
from template_lens.text.problem import Problem

# How many heads are patched exactly, beside those of one whole layer.
EXACT_HEADS = 10
# In nats. Below this the model ignores the slot, and there is nothing to take shares of.
LEAST_SHIFT = 0.01

_UNUSED_SETTINGS = ("method", "score", "threshold", "filler", "fillers")
_RUN_TOGETHER = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\d]{2}")
_WORDS_OFFERED = 12
_ENOUGH_PAIRS = 3


def locate(
    model: Backend,
    problem: Problem,
    word: int | None = None,
    variants: int = 8,
    seed: int = 0,
    *,
    kinds: Sequence[str] | None = None,
    max_new_tokens: int = 256,
    max_words: int | None = None,
    temperature: float = 0.0,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
) -> Location:
    """Find the layers, places and attention heads through which a word gets its content.

    Args:
        model: A model from `load_model`, and not a served one. It is left as it was.
        problem: The question. The model writes the answer if there is none.
        word: An index into the answer's words. The default is the last computed word that is
            vouched for, or else the last such content word.
        variants: How many variants of each slot, the original included.
        seed: Seeds the replacements and any sampling.
        kinds: Vary only the found slots of these kinds.
        max_new_tokens: The longest answer that the model may write.
        max_words: Analyse only the answer's first words.
        temperature: Samples the model's answer. 0 is greedy.
        chat: Whether to use the chat template. By default it is used if there is one.
        chat_options: Variables for the chat template.
        system: A system message, which is never varied.

    Returns:
        A path for each slot that the word depends on: its pairs of token ids, the effect of each
        place at each layer, and the effect of each head.
    """
    settings = Settings.among(locals())
    model = cast(Model, require(model, "inspect", "locate"))
    text_half.check_problem(problem, settings)
    anatomy = Anatomy(model.network)
    answer = _set_apart(model, problem, answer_of(model, problem, settings), settings)
    started = time.perf_counter()
    aligner = open_aligner(model, problem, answer, settings, word)
    setup, context = aligner.setup, aligner.context_of(problem.prompt)
    aligned = {
        setup.slots[slot].id: aligner.align(slot, settings.variants - 1, settings.seed)
        for slot in slots_of(setup.decisions, aligner.word)
    }
    if not any(own.pairs for own in aligned.values()):
        raise TemplateLensError(_unaligned(" or ".join(aligned)), reason="no aligned variant")
    model.require_room(max(pair.read + 1 for own in aligned.values() for pair in own.pairs))
    with progress.bar("Patching", sum(_work(anatomy, own) for own in aligned.values())) as bar:
        paths = [_path(anatomy, slot, own, bar) for slot, own in aligned.items()]

    variation = variation_of(setup, setup.decisions, answer, settings, context.text, started)
    saved = resolved(settings, context)
    fields = {
        "kind": "location",
        "model": model.info,
        "settings": {name: own for name, own in saved.items() if name not in _UNUSED_SETTINGS},
        "word": aligner.word,
        "paths": paths,
        "usage": Usage(
            seconds=time.perf_counter() - started,
            forward_passes=anatomy.forward_passes,
            tokens=anatomy.tokens,
        ),
        "notes": (*setup.notes, *_notes(anatomy, paths, settings.variants - 1)),
    }
    return Location.model_validate(variation.present() | fields)


def open_aligner(
    model: Model, problem: Problem, answer: Answer, settings: Settings, word: int | None
) -> Aligner:
    """The text's half of the work: the answer's fills, and the word to locate."""

    def context(prompt: str) -> Context:
        return context_of(model, prompt, problem.prefix, settings, answer)

    setup = text_half.setup_of(problem, answer, settings)
    return Aligner(setup, _chosen_word(setup.decisions, word), model.tokenizer, context)


def slots_of(decisions: Sequence[Decision], word: int) -> list[int]:
    """The slots that a word's formula rests on, also through earlier words."""
    used = {f"w{word}"}
    for index in range(word, -1, -1):
        if f"w{index}" in used and (tree := decisions[index].tree) is not None:
            used.update(names(tree))
    return sorted(int(name[1:]) for name in used if name[0] == "s")


def _set_apart(model: Model, problem: Problem, answer: Answer, settings: Settings) -> Answer:
    """In plain text, a given answer "Mary" after "a drink to" is meant as a word of its own."""
    before = context_of(model, problem.prompt, problem.prefix, settings, answer).text
    is_joined = answer.by == "user" and _RUN_TOGETHER.fullmatch(before[-1:] + answer.text[:1])
    return answer._replace(text=f" {answer.text}") if is_joined else answer


def _chosen_word(decisions: Sequence[Decision], word: int | None) -> int:
    sound = [at for at, own in enumerate(decisions) if own.origin and not own.doubt]
    if word is None and sound:
        return max(sound, key=lambda at: (decisions[at].role == "computed", at))
    if word is None:
        cause = "No word of the answer can be located."
    elif type(word) is not int or not -len(decisions) <= word < len(decisions):
        cause = (
            f"word cannot be {one_line(repr(word), 40)}: it is an index into the answer's "
            f"{counted(len(decisions), 'word')}, from 0."
        )
    elif word % len(decisions) in sound:
        return word % len(decisions)
    else:
        own = decisions[word]
        why = f"in doubt: {own.doubt}" if own.doubt else "template: it changes with no slot"
        cause = f"Word {word}, {one_line(own.fills[0].strip(), 40)!r}, is {why.rstrip('.')}."
    offered = (f"{at} ({one_line(decisions[at].fills[0].strip(), 20)})" for at in sound)
    remedy = (
        f"Choose a content word, such as {', '.join([*offered][-_WORDS_OFFERED:])}."
        if sound
        else "Each word is template or in doubt. Give an answer that copies a slot or computes "
        "from one; vary shows how an answer is read."
    )
    raise TemplateLensError(f"{cause} {remedy}", reason="no word to locate")


def _work(anatomy: Anatomy, aligned: Aligned) -> int:
    """How many tokens a slot's patches run: each from its position to the read position."""
    if not aligned.pairs:
        return 0
    first, end = first_difference(aligned.pairs), aligned.pairs[0].read + 1
    places = sum(end - max(at.start, first) for _, at in aligned.places) * (len(anatomy.layers) + 1)
    heads = (end - first) * _exact_count(anatomy)
    return len(aligned.pairs) * (places + heads)


def _path(anatomy: Anatomy, slot: str, aligned: Aligned, advance: progress.Advance) -> Path:
    if not aligned.pairs:
        return Path(slot=slot)
    patcher = Patcher(anatomy, aligned.pairs, advance)
    if abs(patcher.shift) < LEAST_SHIFT:
        advance(_work(anatomy, aligned))
        return Path(slot=slot, pairs=tuple(aligned.pairs), shift=patcher.shift)
    places = [
        Place(text=text, positions=tuple(at), effects=tuple(patcher.place_effects(at)))
        for text, at in aligned.places
    ]
    return Path(
        slot=slot,
        pairs=tuple(aligned.pairs),
        shift=patcher.shift,
        places=tuple(places),
        heads=tuple(find_heads(anatomy, patcher, places[-1])),
    )


def find_heads(anatomy: Anatomy, patcher: Patcher, read: Place) -> list[Head]:
    """Every head, strongest first.

    A gradient can miss a head that matters, where what follows it is saturated. So the layer in
    which the read position gains most has all its heads patched, whatever their estimates.
    """
    if not anatomy.heads:
        return []
    estimates = patcher.head_estimates()
    arrival = max(anatomy.heads, key=lambda layer: read.effects[layer + 1] - read.effects[layer])
    likeliest = sorted(estimates, key=lambda head: (head[0] != arrival, -abs(estimates[head])))
    chosen = likeliest[: _exact_count(anatomy)]
    effects = dict(zip(chosen, patcher.head_effects([[head] for head in chosen]), strict=True))
    heads = [
        Head(layer=layer, head=head, estimate=estimate, effect=effects.get((layer, head)))
        for (layer, head), estimate in estimates.items()
    ]
    return sorted(heads, key=lambda head: -abs(head.best_known))


def _exact_count(anatomy: Anatomy) -> int:
    counts = anatomy.heads.values()
    return min(sum(counts), max(counts, default=0) + EXACT_HEADS)


def _notes(anatomy: Anatomy, paths: Sequence[Path], wanted: int) -> list[str]:
    notes = [] if anatomy.heads else ["This model has no attention heads, so it has places only."]
    for path in paths:
        if not path.pairs:
            notes.append(_unaligned(path.slot))
        elif not path.places:
            notes.append(f"The model ignores {path.slot} at this word, so nothing was patched.")
        elif len(path.pairs) < min(wanted, _ENOUGH_PAIRS):
            notes.append(f"Only {counted(len(path.pairs), 'replacement')} of {path.slot} lined up.")
    return notes


def _unaligned(slot: str) -> str:
    return (
        f"No replacement of {slot} lines up: each leaves the word as it is, or changes how many "
        "tokens some word has. Give the slot replacements of your own, or locate an earlier word."
    )
