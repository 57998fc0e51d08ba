"""A served model's verdicts against those of the same model in this process, and their cost.

python -m benchmarks.served singleeq-answers.jsonl --address http://127.0.0.1:8000/v1

Start the server first. The control is a tiny network with random
weights, which shows how many verdicts agree without the model.
"""

import argparse
import json
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import fmean
from unittest.mock import patch

import template_lens as tl
from template_lens import progress
from template_lens.models.backend import require
from template_lens.models.served.reading import ServedReader
from template_lens.models.served.server import Server
from tests.models.real_server import SMOLLM
from tests.support import tiny_model

MOST_WORDS = 40


def sample(path, count):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    short = [row for row in rows if len(row["answer"].split()) <= MOST_WORDS]
    return [tl.Problem(row["question"], row["answer"]) for row in Random(0).sample(short, count)]


@contextmanager
def counting():
    """Gives the requests and the server's tokens, for the verdicts and for finishing words."""
    costs, part = Counter(), "verdicts"
    read, complete = ServedReader.read, Server.complete

    def reading(reader, needs, scoring):
        nonlocal part
        part = "finishing" if needs.finishing else "verdicts"
        return read(reader, needs, scoring)

    def completing(server, body):
        reply = complete(server, body)
        cached = (reply.counts.model_extra.get("prompt_tokens_details") or {}).get("cached_tokens")
        costs[part, "requests"] += 1
        costs[part, "tokens"] += reply.counts.total_tokens
        costs[part, "uncached"] += reply.counts.total_tokens - (cached or 0)
        return reply

    with patch.object(ServedReader, "read", reading), patch.object(Server, "complete", completing):
        yield costs


def report_costs(number, costs, own_tokens):
    parts = (
        f"{part}: {costs[part, 'requests']} requests, {costs[part, 'tokens']} tokens "
        f"({costs[part, 'tokens'] / own_tokens:.2f}x), {costs[part, 'uncached']} uncached"
        for part in ("verdicts", "finishing")
    )
    print(f"{number}: variants {own_tokens} tokens; {'; '.join(parts)}", flush=True)


def report_agreement(title, local, other):
    words = (zip(one.words, own.words, strict=True) for one, own in zip(local, other, strict=True))
    pairs = [(word, own) for both in words for word, own in both if word.p is not None]
    changes = Counter(f"{a.verdict} to {b.verdict}" for a, b in pairs if a.verdict != b.verdict)
    same = len(pairs) - changes.total()
    print(f"{title}: the local verdict on {same} of {len(pairs)} ({same / len(pairs):.1%})")
    print(f"  others: {dict(changes)}")
    leads = [fmean(word.lead or 0 for word in side) for side in zip(*pairs, strict=True)]
    print(f"  mean lead: {leads[1]:.2f}, and {leads[0]:.2f} locally")
    alike = [a == b for one, own in pairs for a, b in zip(one.written, own.written, strict=True)]
    print(f"  the same written word in {sum(alike)} of {len(alike)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--address", required=True)
    parser.add_argument("--model", default=SMOLLM, help="the local model, and the tokenizer")
    parser.add_argument("--problems", type=int, default=10)
    asked = parser.parse_args()
    problems = sample(asked.data, asked.problems)
    server = require(tl.load_model(asked.address, tokenizer=asked.model), "read", "This benchmark")
    model, random_weights = tl.load_model(asked.model, device="cpu"), tiny_model(chat=True)
    served, local, control, all_costs, all_tokens = [], [], [], Counter(), 0
    for number, problem in enumerate(problems, 1):
        with progress.quiet(), counting() as costs:
            served.append(tl.classify(server, problem))
            local.append(tl.classify(model, problem))
            control.append(tl.classify(random_weights, problem))
        own_tokens = sum(len(variant.token_ids) for variant in served[-1].variants)
        report_costs(number, costs, own_tokens)
        report_agreement("Served, so far", local, served)
        all_costs, all_tokens = all_costs + costs, all_tokens + own_tokens
    report_costs("All", all_costs, all_tokens)
    report_agreement("Random weights", local, control)


if __name__ == "__main__":
    main()
