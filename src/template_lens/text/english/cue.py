"""The words that make a model state its answer at once."""

ANSWER_CUE = "The answer is"
