"""What is made from a run folder: summaries, comparisons and exports."""
