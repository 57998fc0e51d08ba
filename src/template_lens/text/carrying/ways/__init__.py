"""The ways in which one number of an answer might have been reached."""
