"""Moved."""

from template_lens.analysis.classify.classify import rescore as rescore
