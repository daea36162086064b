"""What the editor offers for the words in its box: those words as terms, and the concepts that they may name."""

import re
from typing import NamedTuple

from annotator import vocabulary
from annotator.explore.categories.definitions import term_entry
from annotator.models import Corpus
from ontology.concept import Concept
from ontology.errors import InputError

CONCEPTS_FOUND = 6
LONGEST_SEARCH = 1000  # characters
MOST_TERMS = 20
# A list of terms, as people type one. Quotes keep a comma within a term.
LISTED_TERM = re.compile(r'\s*(?:["“„«][^"“”»]+["“”»]|[^,;]+)')


class ConceptChoice(NamedTuple):
    concept: Concept
    reason: str
    broader: list[Concept]  # directly, so that a whole branch is one press away
    narrower: int


class Choices(NamedTuple):
    terms: list[str]
    concepts: list[ConceptChoice]
    problem: str = ""


def choices_for(typed: str, corpus: Corpus) -> Choices:
    """They come from the ontology and the files of names, and so tell nothing of anyone's labels."""
    typed, search = " ".join(typed.replace("\0", "").split()), vocabulary.current_search()
    if len(typed) > LONGEST_SEARCH:
        return Choices([], [], f"Type up to {LONGEST_SEARCH:,} characters at a time.")
    release, concepts = search.release, []
    for match in search.search(typed, CONCEPTS_FOUND, corpus.namespaces) if typed else ():
        parents = [release[id_] for id_ in match.concept.parents if id_ in release]
        concepts.append(ConceptChoice(match.concept, match.reason, parents, len(release.descendants(match.concept.id))))
    if release.resolve(typed):
        return Choices([], concepts)
    listed = [term for part in typed.split(" OR ") for term in LISTED_TERM.findall(part) if term.strip()]
    if len(listed) > MOST_TERMS:
        return Choices([], concepts, f"Type up to {MOST_TERMS} terms at a time.")
    try:
        return Choices(list(dict.fromkeys(term_entry(term).term for term in listed)), concepts)
    except InputError as error:
        return Choices([], concepts, str(error))
