"""How the results of several runs on one problem differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from template_lens.results.kinds import AnswerResult, Result
from template_lens.results.records import CarriedWord
from template_lens.results.stress import Stress


@dataclass(frozen=True)
class Contrast:
    """It is false where nothing differs, scores aside."""

    # The parts of the texts that differ, as in "answers".
    texts: tuple[str, ...] = ()
    # Where the texts agree: the words at which the verdicts, or what the models write, differ.
    words: tuple[int, ...] = ()
    scores: bool = False
    lacks_a_model: bool = False

    def __bool__(self) -> bool:
        return bool(self.texts or self.words)


def contrast(results: Sequence[Result]) -> Contrast:
    texts = [_texts(result) for result in results]
    shared = [name for name in texts[0] if all(name in each for each in texts)]
    differing = tuple(name for name in shared if _differ([each[name] for each in texts]))
    labelled = [result for result in results if isinstance(result, AnswerResult)]
    if len(labelled) < len(results) or not have_identical_words(labelled):
        return Contrast(differing)
    if any(result.model is None for result in results):
        return Contrast(differing, lacks_a_model=True)
    columns = list(zip(*(result.words for result in labelled), strict=True))
    return Contrast(
        differing,
        words=tuple(index for index, words in enumerate(columns) if _behave_differently(words)),
        scores=any(_differ([round(word.score or 0, 3) for word in words]) for words in columns),
    )


def have_identical_words(results: Sequence[AnswerResult]) -> bool:
    """A word is read after the variant's earlier words, so the whole variants must agree."""
    return not _differ([_variants(result) for result in results])


def _texts(result: Result) -> dict[str, object]:
    texts: dict[str, object] = {"answers": result.answer}
    if isinstance(result, AnswerResult):
        texts["variants"] = _variants(result)
    if isinstance(result, Stress):
        texts["trials"] = [(trial.opening, trial.written) for trial in result.trials]
    return texts


def _variants(result: AnswerResult) -> object:
    return [variant.prompt for variant in result.variants], [word.fills for word in result.words]


def _behave_differently(words: Sequence[CarriedWord]) -> bool:
    """What one of the runs did not measure is no difference, nor is a word in doubt."""
    keys = [key for key in ("verdict", "right", "written") if _all_have(words, key)]
    if all(word.doubt for word in words):
        return False
    return _differ([[getattr(word, key) for key in keys] for word in words])


def _all_have(words: Sequence[CarriedWord], key: str) -> bool:
    return all(getattr(word, key) not in (None, "untested") for word in words)


def _differ(values: Sequence[object]) -> bool:
    return any(value != values[0] for value in values)
