"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.semantic import DEFAULT_MODEL, Embeddings
