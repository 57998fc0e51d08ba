"""Moved."""

from template_lens.analysis.reading.contexts import answer_of as answer_of
from template_lens.analysis.reading.contexts import write as write
