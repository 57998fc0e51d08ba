"""Moved."""

from template_lens.runs.reporting.formulas import last_shape as last_shape
