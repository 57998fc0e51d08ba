"""Reading a model's predictions at words, and letting it write."""
