"""The views of a run's summary, and of a comparison of runs."""
