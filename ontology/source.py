"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.reader import MAX_BYTES
