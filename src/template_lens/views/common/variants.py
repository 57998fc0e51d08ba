"""The varied questions and answers, in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from template_lens.results.kinds import Result
from template_lens.views.common import captions
from template_lens.views.common.marks import DOUBT, mark_of
from template_lens.views.common.terminal import Prose, heading, labelled


def variant_sections(result: Result, colour: bool) -> Iterator[RenderableType]:
    """Without colour, only the words in doubt are marked, so that the rest can be copied."""
    has_doubts = any(mark_of(word) == DOUBT for word in result.words)
    for index, variant in list(enumerate(result.variants))[1:]:
        yield heading(captions.variant_name(index), "has words in doubt" if has_doubts else "")
        yield Prose(variant.prompt.rstrip())
        yield Prose(labelled(result.words, colour, index, only_doubts=True))
