"""Users' text on a page: its Markdown and its LaTeX typeset, with each span still marked."""
