"""Carrying changed slots through an answer: what a right answer would say."""
