"""What a model does with the variants of an answer."""
