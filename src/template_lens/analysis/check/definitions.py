"""The paper's definitions as checks, for any predictor. Each can refute, and none can prove.

Definition 6 and the combined sequence need no model: they are in `text.labelled`.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from template_lens.analysis.check.matrix import measure_rows
from template_lens.analysis.check.predictor import Prediction, Predictor, Prefix
from template_lens.results.checks import Check, Continuation, CounterExample, Statement
from template_lens.text.levels.labelled import (
    Labelled,
    combine,
    require_aligned,
    require_same_levels,
    splice,
)


class _Step(NamedTuple):
    prefix: Prefix
    prediction: Prediction


class _Failure(NamedTuple):
    differs: Literal["class", "word", "matrix row"]
    expected: _Step
    found: _Step


def check_independence(
    predictor: Predictor, pairs: Sequence[tuple[Labelled, Labelled]], level: int
) -> Check:
    """Definition 7: after prefixes that are aligned at a level, so are the predictions.

    At level 1 this is Definition 5.
    """
    for first, second in pairs:
        require_aligned(first, second, level)
    prefixes = [
        (Prefix(first, at), Prefix(second, at))
        for first, second in pairs
        for at in first.answer_positions()
        if first.words[:at] != second.words[:at] or first.levels[:at] != second.levels[:at]
    ]
    outcomes = [
        _compare(one, other) if min(one.prediction.level, other.prediction.level) <= level else None
        for one, other in _predict_pairs(predictor, prefixes)
    ]
    return _check("Definition 5" if level == 1 else "Definition 7", level, outcomes)


def check_label(
    predictor: Predictor,
    sample: Labelled,
    other: Labelled,
    level: int,
    donors: Sequence[Labelled] = (),
) -> Check:
    """Definition 8: is `other` in the sample's label, before each of its words of this level?

    With the other's lower levels spliced in, the next class and the next word must stay, and the
    level's matrix row must gain no dependency. The row is measured with the two and the donors.
    """
    require_same_levels([sample, other])
    spliced = splice(sample, dict.fromkeys(range(1, level), other))
    prefixes = [(Prefix(sample, at), Prefix(spliced, at)) for at in sample.answer_positions(level)]
    outcomes = [_compare(*pair) for pair in _predict_pairs(predictor, prefixes)]
    outcomes += _compare_rows(predictor, sample, spliced, level, [sample, other, *donors])
    return _check("Definition 8", level, outcomes)


def check_consistency(
    predictor: Predictor, samples: Sequence[Labelled], donors: Sequence[Labelled] = ()
) -> list[Check]:
    """Definition 8 for each level above the template, and last Definition 9, their conjunction."""
    combined = combine(samples)
    labels = [
        check_label(predictor, sample, combined, level, [*samples, *donors])
        for level, sample in enumerate(samples[1:], start=2)
    ]
    compared = sum(check.compared for check in labels)
    examples = [check.counter_example for check in labels if check.counter_example]
    consistency = Check(
        statement="Definition 9",
        level=None,
        holds=not examples if compared else None,
        compared=compared,
        failed=sum(check.failed for check in labels),
        counter_example=examples[0] if examples else None,
    )
    return [*labels, consistency]


def check_combination(predictor: Predictor, samples: Sequence[Labelled]) -> list[Check]:
    """Definition 4 for each sample, which Proposition 4 assumes, and last the proposition."""
    combined = combine(samples)
    trained = [
        _check("Definition 4", level, _generation(predictor, sample))
        for level, sample in enumerate(samples, start=1)
    ]
    return [*trained, _check("Proposition 4", None, _generation(predictor, combined))]


def _generation(predictor: Predictor, sample: Labelled) -> list[_Failure | None]:
    """Greedy decoding gives an answer if and only if it gives each word after those before it."""
    prefixes = [Prefix(sample, at) for at in sample.answer_positions()]
    outcomes = []
    for prefix, found in zip(prefixes, predictor.predict(prefixes), strict=True):
        expected = Prediction(sample.words[prefix.position], sample.levels[prefix.position])
        outcomes.append(_compare(_Step(prefix, expected), _Step(prefix, found)))
    return outcomes


def _compare_rows(
    predictor: Predictor,
    sample: Labelled,
    spliced: Labelled,
    level: int,
    donors: Sequence[Labelled],
) -> list[_Failure | None]:
    """Definition 8, 2(c): an outcome for each zero of the sample's row."""
    before = measure_rows(predictor, sample, donors, [level])[level]
    after = measure_rows(predictor, spliced, donors, [level])[level]
    outcomes: list[_Failure | None] = []
    for old, new in zip(before, after, strict=True):
        if old is None or new is None or old.depends:
            continue
        if new.depends:
            pair = (Prefix(spliced, new.witness.position), new.witness)
            outcomes.append(_Failure("matrix row", *_predict_pairs(predictor, [pair])[0]))
        else:
            outcomes.append(None)
    return outcomes


def _predict_pairs(
    predictor: Predictor, pairs: Sequence[tuple[Prefix, Prefix]]
) -> list[tuple[_Step, _Step]]:
    prefixes = [prefix for pair in pairs for prefix in pair]
    predictions = predictor.predict(prefixes) if prefixes else []
    steps = [_Step(*step) for step in zip(prefixes, predictions, strict=True)]
    return list(zip(steps[::2], steps[1::2], strict=True))


def _compare(expected: _Step, found: _Step) -> _Failure | None:
    if expected.prediction.level != found.prediction.level:
        return _Failure("class", expected, found)
    if expected.prediction.word != found.prediction.word:
        return _Failure("word", expected, found)
    return None


def _check(statement: Statement, level: int | None, outcomes: Sequence[_Failure | None]) -> Check:
    failures = [outcome for outcome in outcomes if outcome]
    return Check(
        statement=statement,
        level=level,
        holds=not failures if outcomes else None,
        compared=len(outcomes),
        failed=len(failures),
        counter_example=_counter_example(failures[0]) if failures else None,
    )


def _counter_example(failure: _Failure) -> CounterExample:
    expected, found = (
        Continuation(prompt=sample.prompt, answer=sample.answer(at), word=word, level=level)
        for (sample, at), (word, level) in (failure.expected, failure.found)
    )
    return CounterExample(differs=failure.differs, expected=expected, found=found)
