"""The pieces that the views of every kind share."""
