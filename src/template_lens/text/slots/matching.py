"""Moved."""

from template_lens.text.question import Span as Span
from template_lens.text.question import occurrences as occurrences
