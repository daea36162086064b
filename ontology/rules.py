"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.languages import load_language

read_rules = load_language("en").read_table
