"""The experiments that are not a single probe or classification."""

import re
from random import Random

import torch

from template_lens.analysis.classify.classify import classify
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.rows import place_words
from template_lens.models.backend import Needs, Start
from template_lens.models.inspection import embeddings
from template_lens.models.model import Model
from template_lens.models.tokenizer import Context
from template_lens.paper.records import (
    Angles,
    Attempt,
    Attempts,
    Offsets,
    Plan,
    SampledAnswer,
    SampledWord,
    Sampling,
)
from template_lens.paper.texts import SAMPLED_PROBLEMS, SUMS, TEMPERATURE, few_shot
from template_lens.text.arithmetic.numbers import parse_number
from template_lens.text.problem import Problem
from template_lens.text.stencils.stencil import Stencil, draw

# The stencil's own answer takes at most about 50 tokens.
_TASK_TOKENS = 56
# A chat model may take "Answer:" for the end of the user's turn, and write nothing.
_TASK_OPENING = " At first"
_SAMPLED_TOKENS = 40
_EMBEDDINGS = 2_000


def attempt_sums(model: Model, plan: Plan) -> Attempts:
    """The model answers the stencil's questions by itself, greedily, after the exemplars."""
    stencil = few_shot(SUMS, plan.seed)
    drawn = draw(stencil, plan.variants, plan.seed)
    contexts = [
        model.tokenizer.context(drawn.prompt(at), prefix=stencil.prefix, chat=False)
        for at in range(plan.variants)
    ]
    answers, _ = model.write([Start(own, _TASK_OPENING, _TASK_TOKENS, 0) for own in contexts], 0.0)
    solutions = [drawn.answer(at).split()[-1].rstrip(".") for at in range(plan.variants)]
    return Attempts(
        attempts=tuple(
            Attempt(solution=solution, answer=answer.text, right=is_right(answer.text, solution))
            for solution, answer in zip(solutions, answers, strict=True)
        )
    )


def is_right(answer: str, solution: str) -> bool:
    """The first "answer is" counts, since a base model goes on to questions of its own."""
    stated = re.search(r"answer is[^\w-]*(-?\w+)", answer, re.IGNORECASE)
    given = stated[1] if stated else "".join(re.findall(r"\w+", answer)[-1:])
    return given.lower() == solution.lower()


def add_spaces(model: Model, plan: Plan) -> Offsets:
    """Double the space after each comma of the prompt, and read the same answer again."""
    drawn = draw(Stencil.load("last-letter"), plan.side_variants, plan.seed)
    same, divergence = [], []
    for at in range(plan.side_variants):
        words, prompt = [word.fills[at] for word in drawn.answer_words], drawn.prompt(at)
        measurements = Measurements(model)
        contexts = (_context(model, plan, text) for text in (prompt, prompt.replace(", ", ",  ")))
        plain, spaced = (
            place_words(model.tokenizer, measurements.reader.root, context, words)[1]
            for context in contexts
        )
        pairs = [(one.visible, other.visible) for one, other in zip(plain, spaced, strict=True)]
        measurements.fetch(Needs(greedy=[node for pair in pairs for node in pair], scores=pairs))
        same.append(
            sum(len(set(map(measurements.greedy, pair))) == 1 for pair in pairs) / len(pairs)
        )
        divergence.append(sum(measurements.score(pair) or 0.0 for pair in pairs) / len(pairs))
    return Offsets(same_top_token=tuple(same), mean_jsd=tuple(divergence))


def measure_angles(model: Model, plan: Plan) -> Angles:
    """The angles between token and position embeddings, and between random directions."""
    tokens, positions = embeddings(model)
    width = tokens.shape[1]
    if positions is None:
        return Angles(width=width, counts=(), random_counts=())
    known = min(len(tokens), model.tokenizer.size)
    tokens = tokens[Random(plan.seed).sample(range(known), min(known, _EMBEDDINGS))]
    positions = positions[:_EMBEDDINGS]
    generator = torch.Generator().manual_seed(plan.seed % 2**64)
    noise = torch.randn(len(tokens), width, generator=generator)
    return Angles(
        width=width, counts=_degrees(tokens, positions), random_counts=_degrees(noise, positions)
    )


def _degrees(first: torch.Tensor, second: torch.Tensor) -> tuple[int, ...]:
    first, second = (torch.nn.functional.normalize(each, dim=-1) for each in (first, second))
    angles = (first @ second.T).clamp(-1, 1).acos().rad2deg()
    return tuple(angles.long().clamp_max(179).flatten().bincount(minlength=180).tolist())


def classify_samples(model: Model, plan: Plan) -> Sampling:
    """Classify the model's greedy answer to each problem, and some sampled ones."""
    answers = []
    for temperature, repeats in ((0.0, 1), (TEMPERATURE, plan.samples)):
        problems = SAMPLED_PROBLEMS * repeats
        starts = [
            Start(_context(model, plan, problem.prompt), "", _SAMPLED_TOKENS, plan.seed + index)
            for index, problem in enumerate(problems)
        ]
        written, _ = model.write(starts, temperature)
        for problem, answer in zip(problems, written, strict=True):
            words = _classified(model, plan, problem, answer.text) if answer.text.strip() else ()
            answers.append(
                SampledAnswer(prompt=problem.prompt, temperature=temperature, words=words)
            )
    return Sampling(answers=tuple(answers))


def _classified(model: Model, plan: Plan, problem: Problem, answer: str) -> tuple[SampledWord, ...]:
    result = classify(
        model,
        Problem(problem.prompt, answer=answer, slots=problem.slots),
        variants=plan.classifier_variants,
        seed=plan.seed,
        **plan.markup,
    )
    slots = {slot.text.lower() for slot in result.slots}

    def repeats_slot(word: str) -> bool | None:
        return word.lower() in slots or (None if parse_number(word) is not None else False)

    return tuple(
        SampledWord(
            text=word.text,
            label=word.label,
            score=word.score or 0.0,
            repeats_slot=repeats_slot(word.text.strip()),
        )
        for word in result.words
    )


def _context(model: Model, plan: Plan, prompt: str) -> Context:
    return model.tokenizer.context(prompt, **plan.markup)
