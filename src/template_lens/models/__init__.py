"""Everything that touches a network or a tokenizer."""
