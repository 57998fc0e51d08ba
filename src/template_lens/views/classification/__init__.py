"""The views of a labelled answer."""
