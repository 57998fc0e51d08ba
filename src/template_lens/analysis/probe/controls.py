"""Other numbers for the same words. A score that beats none of them shows nothing new."""

from collections.abc import Sequence
from statistics import fmean

from wordfreq import zipf_frequency

from template_lens.analysis.probe.reading import Measures
from template_lens.results.probe import Control
from template_lens.text.stencils.stencil import AlignedWord

# On the Zipf scale "the" has 7.7. Punctuation is not listed, and is at least as common.
_COMMONEST = 8.0


def control_scores(measures: Measures, words: Sequence[AlignedWord]) -> dict[Control, list[float]]:
    """The controls that need no second model. Each is higher for a word more like content."""
    return {
        "entropy": measures.entropy,
        "surprisal": measures.surprisal,
        "frequency": [fmean(map(_rarity, word.fills)) for word in words],
    }


def _rarity(word: str) -> float:
    return _COMMONEST - zipf_frequency(word, "en") if any(map(str.isalnum, word)) else 0.0
