"""The views of a probe."""
