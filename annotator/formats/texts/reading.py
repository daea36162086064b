"""The former name of `documents`, until its callers have moved."""

from annotator.formats.texts.documents import read_documents

__all__ = ["read_documents"]
