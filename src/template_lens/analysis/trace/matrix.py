"""Moved."""

from template_lens.analysis.check.matrix import measure_matrix as measure_matrix
