"""Former names, until their callers have moved."""


# ruff: noqa
def names_of(concept):
    return concept.names
