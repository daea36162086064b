"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.lexicon import OWN_NAME, Lexicon, Sense

in_context = Lexicon.empty().in_context
