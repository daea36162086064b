"""What a concept is called."""

import re

from ontology.concept import Concept, Synonym

RETIRED_PREFIX = re.compile(r"^obsolete[ _]+", re.IGNORECASE)


def plain_label(concept: Concept) -> str:
    """The label without the "obsolete" that a retired concept's starts with."""
    return RETIRED_PREFIX.sub("", concept.label) if concept.retired else concept.label


def names_of(concept: Concept) -> list[Synonym]:
    """The label, with the scope LABEL, and then the synonyms."""
    return [Synonym(plain_label(concept), "LABEL"), *concept.synonyms]
