"""Frozen records and their files. Nothing here imports torch."""
