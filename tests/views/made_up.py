"""Results written out in full, so that a view's test needs no model."""

from pathlib import Path

import template_lens as tl
from template_lens.results.checks import Check, Continuation, CounterExample
from template_lens.results.kinds import Classification, Trace

FIRST_RELEASE = Path(__file__).parent.parent / "samples" / "format-1"
HOSTILE = (
    '<script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'
    "'\x1b[2J\x9b31m\u202e [/bold] :smile: $\\oops{$ {{ 7 * 7 }}"
)

_SLOTS = {
    "28": ("number", ["28", "13", "41"]),
    "bales": ("noun", ["bales", "crates", "sacks"]),
    "Tim": ("name", ["Tim", "Victor", "Noah"]),
    "54": ("number", ["54", "90", "77"]),
    "9": ("number", ["9", "4", "6"]),
}
_PROMPT = "There were {28} {bales}. {Tim}, who is {9}, stacked more. Now there are {54} {bales}."
_LEVELS = [[], ["28"], ["bales"], ["Tim"], ["9"], ["54"], ["28", "54"]]
_ANSWER = "The| difference| is| 54| -| 28| =| 26|.|\nSo| Tim| stored| 26| bales|."
DIFFERENCE = 7
_CONTENT = {
    3: (["54"], []),
    5: (["28"], []),
    DIFFERENCE: (["28", "54"], [3, 5]),
    10: (["Tim"], []),
    12: (["28", "54"], [DIFFERENCE]),
    13: (["bales"], []),
}
_DEPENDS = [[None], *([None, *[0] * k, 1] for k in range(5)), [None, 1, 0, 0, 0, 1, 1]]

NAMES = ["Lisa", "Victor", "Noah", "Priya", "Omar", "Wei", "Greta"]
MARBLES = "Hana has 14 marbles and wins 23 more. How many has she now?"
SOLVED = "Hana has 14 + 23 = 37 marbles. The answer is 37."
SUM, IN_DOUBT = 6, 12


def classification(extra="", **changes):
    """With no verdicts. `extra` ends the prompt and the answer, and is a note."""
    return Classification.model_validate(_fields(extra) | changes)


def trace(extra="", **changes):
    example = CounterExample(
        differs="word",
        expected=Continuation(prompt="First" + extra, answer="The", word=" difference", level=1),
        found=Continuation(prompt="Second", answer="The", word=" sum", level=1),
    )
    check = Check(
        statement="Definition 5",
        level=1,
        holds=False,
        compared=18,
        failed=1,
        counter_example=example,
    )
    traced = {
        "levels": [{"number": k + 1, "slots": slots} for k, slots in enumerate(_LEVELS)],
        "matrix": {"depends": _DEPENDS, "strengths": _DEPENDS},
        "false_arithmetic": [],
        "unused_slots": ["9"],
        "checks": [check],
    }
    return Trace.model_validate(_fields(extra) | traced | changes)


def variation(answer=None, prompt=None, variants=8, **options):
    """By `vary`, with slots whose values are known: 14, 25, 36, ... and 23, 32, 41, ..."""
    slots = {
        "Hana": [NAMES[at % len(NAMES)] + "a" * (at // len(NAMES)) for at in range(variants - 1)],
        "14": [str(14 + 11 * at) for at in range(1, variants)],
        "23": [str(23 + 9 * at) for at in range(1, variants)],
    }
    problem = tl.Problem(prompt or MARBLES, answer=answer or SOLVED, slots=slots, **options)
    return tl.vary(problem, variants=variants)


def measured(base=None, changes=None, name="made-up", **fields):
    """A classification of a variation, by a model that follows and writes every word.

    `changes` gives other fields by word index. Its `wrote` is {variant: (text, kind of miss)}.
    """
    base = (base or variation()).to_dict()
    count = len(base["variants"])
    for index, word in enumerate(base["words"]):
        change = dict((changes or {}).get(index, {}))
        word |= {"score": 0.01, "verdict": "steady", "doubt": None}
        word |= dict.fromkeys(["right", "p", "lead", "written", "misses"])
        if word["label"] == "content":
            wrote = change.pop("wrote", {})
            each = [wrote.get(at, (word["fills"][at], None)) for at in range(count)]
            word |= {"score": 0.75, "verdict": "followed", "p": 0.0004, "lead": 5.7}
            word["written"], word["misses"] = zip(*each, strict=True)
            word["right"] = [miss is None for miss in word["misses"]]
        word |= change
    model = _fields("")["model"] | {"name": name}
    settings = base["settings"] | {"method": "guided", "score": "jsd", "threshold": 0.15}
    about = {"kind": "classification", "model": model, "settings": settings}
    return Classification.model_validate(base | about | fields)


def flawed(**fields):
    """Every mark and every kind of miss, on `SOLVED`."""
    changes = {
        0: {"wrote": {2: ("She", "reworded")}},
        1: {"verdict": "moves", "score": 0.4},
        4: {"verdict": "ignored", "p": 0.4, "lead": 0.1, "wrote": {3: (" 23", "stale")}},
        SUM: {"wrote": {1: (" 67", "wrong"), 5: (" 99", "wrong")}},
        IN_DOUBT: {"doubt": "two origins", "verdict": "untested", "wrote": {1: (" 1", "wrong")}},
    }
    return measured(changes=changes, **{"solution": "37", "solved": True} | fields)


def with_rivals():
    """A doubt that starts at the 23 of `SOLVED`, and reaches both of its 37s."""
    doubt = {"doubt": "more than one origin fits", "verdict": "untested"}
    later = doubt | {"doubt_from": 4}
    return measured(changes={4: doubt | {"rivals": ["s2", "23"]}, SUM: later, IN_DOUBT: later})


def served(result):
    """As a server gives it, which has no whole distributions."""
    fields = result.to_dict()
    fields["model"]["top_logprobs"] = 20
    for word in fields["words"]:
        word["score"] = None
        word["verdict"] = "untested" if word["label"] == "template" else "followed"
        if "sources" in word:
            word["slot_strengths"] = dict.fromkeys(word["slots"])
            word["sources"] = [source | {"strength": None} for source in word["sources"]]
    return type(result).model_validate(fields)


def long_answer(sums, thinking=True, name="made-up"):
    """Each sum is 15 words and two sentences. The model misses the 30th, 60th, ... in variant 2."""
    step = "So Hana has 14 + 23 = 37. Let me check that again. "
    body = "\n\n".join(step * min(5, sums - done) for done in range(0, sums, 5))
    base = variation(f"<think>\n{body}\n</think>\n\n{SOLVED}" if thinking else body)
    results = [at for at, word in enumerate(base.words) if word.text == " 37"]
    changes = {at: {"wrote": {2: (" 67", "wrong")}} for at in results[29::30]}
    changes[results[9]] = {"doubt": "two origins", "verdict": "untested"}
    return measured(base, changes, name)


def many_levels(count):
    """A trace in which each level holds many slots, and depends on every earlier one."""
    levels = [{"number": k + 1, "slots": list(_SLOTS) * 2 if k else []} for k in range(count)]
    depends = [[None, *[1] * k] for k in range(count)]
    words = [word.present() | {"level": at + 1} for at, word in enumerate(trace().words)]
    return trace(levels=levels, matrix={"depends": depends, "strengths": depends}, words=words)


def _fields(extra):
    prompts = [_prompt(variant)[0] + extra for variant in range(3)]
    spans = _prompt(0)[1]
    words = _words([*_ANSWER.split("|"), *filter(None, [extra])])
    return {
        "model": {
            "name": "made-up" + extra,
            "revision": None,
            "dtype": "float32",
            "device": "cpu",
            "parameters": 0,
            "versions": {},
        },
        "settings": {"method": "guided", "score": "jsd", "max_new_tokens": 16, "system": extra},
        "prefix": extra,
        "prompt": prompts[0],
        "answer": "".join(word["text"] for word in words),
        "answer_by": "model",
        "slots": [
            {"id": name, "text": name, "kind": kind, "spans": spans[name], "values": values}
            for name, (kind, values) in _SLOTS.items()
        ],
        "variants": [{"prompt": text, "context": text, "token_ids": [1]} for text in prompts],
        "words": words,
        "usage": {"seconds": 1, "forward_passes": 1, "tokens": 1},
        "notes": [extra] if extra else [],
    }


def _prompt(variant):
    text, spans = "", {name: [] for name in _SLOTS}
    for index, part in enumerate(_PROMPT.replace("}", "{").split("{")):
        value = _SLOTS[part][1][variant] if index % 2 else part
        if index % 2:
            spans[part].append((len(text), len(text) + len(value)))
        text += value
    return text, spans


def _words(texts):
    words, start = [], 0
    for index, text in enumerate(texts):
        place = {"text": text, "start": start, "end": start + len(text), "doubt": None}
        words.append(place | (_content(index) if index in _CONTENT else _template(text)))
        start += len(text)
    return words


def _template(text):
    fixed = {"label": "template", "role": "template", "score": 0.01, "origin": None, "level": 1}
    return fixed | {"fills": [text] * 3, "slots": [], "slot_strengths": {}, "sources": []}


def _content(index):
    slots, sources = _CONTENT[index]
    values = _SLOTS[slots[0]][1] if len(slots) == 1 else ["26", "77", "36"]
    is_computed = index == DIFFERENCE
    return {
        "label": "content",
        "role": "computed" if is_computed else "copied",
        "score": 0.75,
        "origin": "slot" if len(slots) == 1 else "arithmetic",
        "formula": "w3 - w5" if is_computed else None,
        "fills": [f" {value}" for value in values],
        "right": [True, False, True] if is_computed else [True] * 3,
        "written": [" 26", " 70", " 36"] if is_computed else values,
        "misses": [None, "wrong", None] if is_computed else [None] * 3,
        "level": _LEVELS.index(slots) + 1,
        "slots": slots,
        "slot_strengths": dict.fromkeys(slots, 0.9),
        "sources": [{"word": source, "strength": 0.8} for source in sources],
    }
