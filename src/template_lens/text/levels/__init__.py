"""Words and slots by level, as the paper's definitions take them."""
