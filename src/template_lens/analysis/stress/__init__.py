"""Whether a model reasons or recites: its free writing against the answer's own formula."""
