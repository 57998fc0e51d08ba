"""Scoring words whose labels a stencil gives."""
