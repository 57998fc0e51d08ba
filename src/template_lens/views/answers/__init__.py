"""The views of an answer that was not analysed."""
