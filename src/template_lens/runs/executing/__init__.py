"""Planning a run, and doing its problems here or on workers."""
