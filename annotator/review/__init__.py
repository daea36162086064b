"""Term review: the list of names, their concordances, and the pages and sheets on which they are decided."""
