"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.fuzzy import CEILING
