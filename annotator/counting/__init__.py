"""Finding and counting words, diseases and categories in a corpus. Pages, the API and `count` all call this."""
