"""The word-by-word loop and its drafts, its two methods, and the verdicts."""
