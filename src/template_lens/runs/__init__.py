"""Whole data sets: reading, running, summarising and comparing."""
