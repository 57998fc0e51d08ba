"""Every word list and wording rule of English, and nothing else."""
