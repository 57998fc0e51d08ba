"""A reply's final value, and whether it is the solution."""
