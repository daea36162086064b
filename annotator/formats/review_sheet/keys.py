"""The last column of a row: what the row was about, and what was known, when the sheet was written.

A row carries all of it, so that it can be sorted, filtered or pasted elsewhere, and lose any of its other cells.
"""

import base64
import zlib
from dataclasses import astuple, dataclass

from pydantic import TypeAdapter

FIELDS = TypeAdapter(tuple[object, ...])


@dataclass(frozen=True, slots=True)
class RowKey:
    written: str  # when, in ISO 8601; it tells one sheet from another
    corpus_name: str  # digests, of which one outlives a move to another site and the other a new name
    corpus_identity: str
    text: str
    source: str
    suggested: str
    before: str
    after: str
    senses: tuple[tuple[str, str], ...]  # each other source and concept that the term had
    known: str  # a digest of the decisions on it
    decision: str  # these three cells, as they were written
    flag: str
    broader: bool
    passages: tuple[int, ...]  # the numbers of those that its examples quote

    def __str__(self) -> str:
        data = FIELDS.dump_json(astuple(self)[1:])
        return f"{self.written} {base64.urlsafe_b64encode(_checksum(self.written, data) + data).decode()}."


KEY = TypeAdapter(RowKey)


def read_key(cell: str) -> RowKey | None:
    """None if the cell holds no key, or one that has been altered."""
    try:
        written, encoded = cell.removesuffix(".").split()
        packed = base64.urlsafe_b64decode(encoded)
        checksum, data = packed[:4], packed[4:]
        if checksum != _checksum(written, data):
            return None
        values = (written, *FIELDS.validate_json(data))
        return KEY.validate_python(dict(zip(RowKey.__dataclass_fields__, values, strict=True)))
    except ValueError:
        return None


def _checksum(written: str, data: bytes) -> bytes:
    return zlib.crc32(written.encode() + data).to_bytes(4)
