"""Prompts and answers with named holes, whose labels are known."""
