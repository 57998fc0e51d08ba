"""Where inside a model a word's content travels."""
