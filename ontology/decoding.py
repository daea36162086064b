"""Bytes that a person saved, as text."""

from charset_normalizer import from_bytes

from ontology.errors import InputError

# Left to choose among all code pages, the library garbles short Western texts.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Return the text of the file called `name`, without a byte order mark and with its line ends as they are."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} can't be read as {encoding}: {error}.") from error
    # Its ranking may put Windows-1252 first for UTF-8 that holds another script; bytes are never UTF-8 by chance.
    match = max(from_bytes(data, cp_isolation=ENCODINGS), key=lambda each: each.encoding == "utf_8", default=None)
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8 or name its encoding.")
    return str(match).removeprefix("\ufeff")
