"""People and their work: the Django app."""
