"""The views of a stress test."""
