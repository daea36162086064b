"""Former names, until their callers have moved."""

# ruff: noqa
import re
from ontology.lookup import Match


def cites_lexicon(reason: str) -> bool:
    return bool(re.search("(period|lexicon) name", reason))
