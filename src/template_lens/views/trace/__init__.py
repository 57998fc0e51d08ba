"""The views of a trace."""
