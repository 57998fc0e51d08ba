"""Finding a question's slots, and drawing other values for them."""
