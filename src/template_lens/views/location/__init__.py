"""The views of a location."""
