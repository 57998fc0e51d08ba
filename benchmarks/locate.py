"""How right and how quick `locate` is: python -m benchmarks.locate names|nnsight|heads|two-steps"""

import argparse
import resource
import time
from contextlib import contextmanager
from statistics import correlation

import torch

import template_lens as tl
from template_lens.analysis.locate.locate import find_heads
from template_lens.models.anatomy import Anatomy
from template_lens.models.inspection import random_recipe
from template_lens.models.patching import Patcher

GPT2 = "openai-community/gpt2"
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The name movers and the negative name movers of Wang et al., arXiv:2211.00593.
PUBLISHED = {"9.9", "9.6", "10.0", "10.7", "11.10"}
SENTENCES = [
    tl.Problem("When Mary and John went to the store, John gave a drink to", "Mary"),
    tl.Problem("After Tom and Sarah went to the park, Sarah gave the ball to", "Tom"),
    tl.Problem("When James and Anna got to the office, James gave a book to", "Anna"),
    tl.Problem("Then, Laura and David had an argument. Afterwards Laura said to", "David"),
    tl.Problem("While Paul and Emily were at the station, Emily gave a ring to", "Paul"),
]
TWO_STEPS = tl.Problem(
    "A box holds 14 pens. Omar buys 6 boxes and gives away 19 pens. How many pens are left?",
    answer="Omar buys 6 * 14 = 84 pens. Then he has 84 - 19 = 65 pens left.",
)


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


def names():
    """The published heads among the six strongest, beside random weights."""
    model = tl.load_model(GPT2)
    for own in (model, random_recipe(model)(0)):
        for problem in SENTENCES:
            (path,) = tl.locate(own, problem).paths
            six = [head.name for head in path.heads[:6]]
            found = len(PUBLISHED.intersection(six))
            print(f"{own.info.name}: {found} of 5 in {six}, shift {path.shift:.2f}")


def nnsight():
    """Each exact effect of the first sentence, by nnsight too. It needs pip install nnsight."""
    from nnsight import NNsight

    model = tl.load_model(GPT2)
    (path,) = tl.locate(model, SENTENCES[0]).paths
    network = NNsight(model.network)
    original = torch.tensor([pair.original for pair in path.pairs])
    varied = torch.tensor([pair.varied for pair in path.pairs])
    rivals = torch.tensor([pair.tokens for pair in path.pairs])

    def margin(logits):
        first, second = logits[:, path.pairs[0].read].gather(1, rivals).unbind(1)
        return float((second - first).mean())

    @torch.no_grad()
    def effect(activation, where):
        with network.trace(varied):
            taken = activation()[where].clone().save()
            high = network.output.logits.save()
        with network.trace(original):
            activation()[where] = taken
            patched = network.output.logits.save()
        return (margin(patched) - low) / (margin(high) - low)

    def stream(depth):
        blocks = network.transformer.h
        return lambda: blocks[depth - 1].output if depth else blocks[0].input

    def projection(layer):
        return lambda: network.transformer.h[layer].attn.c_proj.input

    def columns(head):
        return slice(64 * head, 64 * (head + 1))

    with torch.no_grad():
        low = margin(model.network(original).logits)
    places = [
        abs(own - effect(stream(depth), (slice(None), list(place.positions))))
        for place in path.places
        for depth, own in enumerate(place.effects)
    ]
    heads = [
        abs(own.effect - effect(projection(own.layer), (..., columns(own.head))))
        for own in path.heads
        if own.effect is not None
    ]
    print(f"{len(places)} places differ by at most {max(places):.1e}")
    print(f"{len(heads)} heads differ by at most {max(heads):.1e}")


def heads():
    """Finding the heads, against patching each one with the same shortcuts."""
    model = tl.load_model(GPT2)
    (path,) = tl.locate(model, SENTENCES[0]).paths
    anatomy = Anatomy(model.network)
    patcher = Patcher(anatomy, path.pairs)
    with timed("Finding the heads"):
        found = find_heads(anatomy, patcher, path.places[-1])
    with timed(f"Patching each of {len(found)}"):
        exact = patcher.head_effects([[(head.layer, head.head)] for head in found])
    print(f"Estimates against effects: r = {correlation([h.estimate for h in found], exact):.3f}")


def two_steps():
    """The time and the memory of a two-step answer."""
    model = tl.load_model(SMALL)
    with timed("Locating"):
        result = tl.locate(model, TWO_STEPS)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{result.usage.tokens:,} tokens, {peak:.1f} GB at most")


def main():
    parts = {"names": names, "nnsight": nnsight, "heads": heads, "two-steps": two_steps}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()


if __name__ == "__main__":
    main()
