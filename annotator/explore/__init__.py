"""The pages on which a corpus is searched and counted."""
