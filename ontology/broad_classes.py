"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.concept import BROAD_CLASSES
