"""Run folders written by hand, so that summaries are tested without a model."""

import re
from fractions import Fraction

import pytest

from template_lens.cli.main import main
from template_lens.results.kinds import Answers, Classification
from template_lens.results.records import ModelInfo
from template_lens.results.settings import Settings
from template_lens.runs.storing.folder import open_run
from template_lens.runs.storing.records import DataInfo, Entry, Failure, Manifest
from template_lens.text.arithmetic.formula import evaluate
from template_lens.text.arithmetic.numbers import parse_number, spell_like
from template_lens.text.words import split_words


def model(name="org/small"):
    return ModelInfo(
        name=name, revision=None, dtype="float32", device="cpu", parameters=9, versions={}
    )


def labelled(prompt, slots, answer, right=None, markup="{}", **changes):
    """A classification. The prompt has a `{}` for each slot, and `slots` has their values.

    In the answer, `[s0]` copies a slot, `[@0 + @1]` computes from the bracketed words before it,
    `[?s0]` is ambiguous and `[!7]` was filled by the model. `right(role, variant)` checks a fill.
    """
    variants = range(len(slots[0]))
    values = [{f"s{i}": parse_number(slot[v]) for i, slot in enumerate(slots)} for v in variants]
    words, marked = [], []
    for piece in re.split(r"( ?\[.*?\])", answer):
        if not piece.endswith("]"):
            words += [_word([text] * len(variants)) for text in split_words(piece) if text]
            continue
        space, formula = " " * piece.startswith(" "), piece.strip(" []?")
        formula = re.sub(r"@(\d)", lambda match: f"w{marked[int(match[1])]}", formula)
        marked.append(len(words))
        if formula[0] == "!":
            for known in values:
                known[f"w{len(words)}"] = Fraction(formula[1:])
            words.append(_word([space + formula[1:]] * len(variants), "recalled", "model"))
            continue
        for known in values:
            known[f"w{len(words)}"] = evaluate(formula, known)
        if re.fullmatch(r"s\d", formula):
            role, origin, fills = "copied", "slot", slots[int(formula[1])]
        else:
            role = "copied" if re.fullmatch(r"w\d+", formula) else "computed"
            origin, fills = "arithmetic", [spell_like(v[f"w{len(words)}"], "0") for v in values]
        checks = [right is None or right(role, variant) for variant in variants]
        word = _word([space + fill for fill in fills], role, origin)
        words.append(word | {"formula": formula, "ambiguous": "?" in piece, "right": checks})
    end = 0
    for word in words:
        word["start"], word["end"] = end, (end := end + len(word["text"]))
    prompts = [prompt.format(*(slot[v] for slot in slots)) for v in variants]
    fields = {
        "model": model(),
        "settings": Settings.of(variants=len(variants)).model_dump(),
        "prefix": "",
        "prompt": prompts[0],
        "answer": "".join(word["text"] for word in words),
        "slots": [_slot(prompt, slots, index) for index in range(len(slots))],
        "variants": [{"prompt": p, "context": markup.format(p), "token_ids": []} for p in prompts],
        "words": words,
        "usage": {"seconds": 0, "forward_passes": 0, "tokens": 0},
        "answer_by": "user",
    }
    return Classification.model_validate(fields | changes)


def _word(fills, role="template", origin=None):
    label, score = ("template", 0.0) if role == "template" else ("content", 0.5)
    fields = {"text": fills[0], "fills": fills, "role": role, "origin": origin}
    return fields | {"label": label, "score": score, "doubt": None}


def _slot(prompt, slots, index):
    before = "{}".join(prompt.split("{}")[: index + 1]).format(*(slot[0] for slot in slots))
    text = slots[index][0]
    kind = "word" if parse_number(text) is None else "number"
    spans = [(len(before), len(before) + len(text))]
    return {"id": text, "text": text, "kind": kind, "spans": spans, "values": slots[index]}


def added(first, **options):
    """Nine words, of which three are content. The solution is `first + 23`."""
    slots = [[str(first), "52", "31"], ["23", "17", "40"]]
    return labelled("Add {} and {}.", slots, "The sum is [s0] + [s1] = [@0 + @1].", **options)


def written(prompt, answer, **changes):
    fields = {"prefix": "", "prompt": prompt, "answer": answer, "answer_by": "model"}
    return Answers(model=model(), settings={}, **fields | changes)


def run_folder(path, problems, **changes):
    """A problem is (a result, a failure's reason, or None if not run; its entry's fields)."""
    entries = []
    for name in ("results", "failures"):
        (path / name).mkdir(parents=True)
    for line, (outcome, fields) in enumerate(problems, 1):
        prompt = getattr(outcome, "prompt", "Why?")
        entry = Entry(**{"name": f"p{line}", "line": line, "prompt": prompt} | fields)
        entries.append(entry.model_dump_json() + "\n")
        if isinstance(outcome, str):
            failure = Failure(name=entry.name, id=None, line=line, reason=outcome, message="Mend.")
            (path / "failures" / f"{entry.name}.json").write_text(failure.model_dump_json())
        elif outcome is not None:
            outcome.save(path / "results" / f"{entry.name}.json")
    (path / "problems.jsonl").write_text("".join(entries), encoding="utf-8")
    manifest = {
        "analysis": "classify",
        "answers": "generate" if changes.get("analysis") == "answers" else "given",
        "model": model(),
        "weights": "0",
        "settings": Settings.of(variants=3).model_dump(),
        "data": DataInfo(source="sums.jsonl", columns={}, problems=len(entries)),
    }
    (path / "manifest.json").write_text(Manifest(**manifest | changes).model_dump_json())
    return open_run(path)


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code
