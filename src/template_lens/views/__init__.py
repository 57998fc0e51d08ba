"""Terminal, HTML and figures. They read results and nothing else."""
