"""What each word depends on: slots, sources and levels."""
