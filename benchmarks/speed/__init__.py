"""How long the analyses take, against the floor and against slower ways to the same labels."""
