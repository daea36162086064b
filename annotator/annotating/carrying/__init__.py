"""Working out what a correction does to a text and to the work on it. The writing is done by `actions`."""
