"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.mapping import ConceptMapper as Counterparts, may_be_suggested
