"""The T-C Transformer, its baseline, and their training."""
