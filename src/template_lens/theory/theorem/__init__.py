"""The network of Theorem 1, in exact arithmetic."""
