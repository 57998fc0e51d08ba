"""Labelling the words of an answer, and judging a model on its variants."""
