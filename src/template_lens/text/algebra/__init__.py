"""Statements with letters: what they claim, and what their numerals must be for that to hold."""
