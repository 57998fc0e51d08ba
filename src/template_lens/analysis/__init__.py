"""Scores, the word-by-word loop, and the analyses that run on it."""
