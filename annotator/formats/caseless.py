"""Telling whether two names are the same to a reader."""

import unicodedata


def caseless(name: str) -> str:
    """The same for names that differ only in capitals, in spacing, or in how Unicode writes a letter.

    No database is asked to do this, since SQLite knows the capitals of ASCII alone.
    """
    folded = unicodedata.normalize("NFKD", name).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())
