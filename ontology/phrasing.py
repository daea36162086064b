"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.languages import in_any_order, load_language

COMPOUND, same_words = load_language("en")._compound, load_language("en").same_words
