"""Data sets as people save them, read as a stream of problems. Nothing here imports torch."""
