"""Finding the statements that a question and its answer make, and what each claims."""
