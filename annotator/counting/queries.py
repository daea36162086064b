"""What someone typed, as a query."""

import re
from collections.abc import Iterable

from annotator import vocabulary
from annotator.counting.records import Query
from annotator.gold.replacements import Replacements
from annotator.models import Corpus
from ontology.errors import InputError

ALONE = " alone"  # after a concept's id: without its narrower concepts
CATEGORY = "category:"
ALTERNATIVES = re.compile(r"\s+OR\s+")


def parse_query(text: str, corpus: Corpus) -> Query:
    """As an address has it: a concept's id, `category:` and a category's key, or words. Raises `InputError`."""
    text = " ".join(text.split())
    concept_id = text.removesuffix(ALONE)
    if concept := vocabulary.current_release().resolve(concept_id):
        concepts = stored_ids([concept.id], corpus, with_narrower=concept_id == text)
        return Query(concept.id + text[len(concept_id) :], concept.label, "disease", concepts=concepts)
    phrases = tuple(phrase.strip('"“”„ ') for phrase in ALTERNATIVES.split(text))
    if not all(any(map(str.isalnum, phrase)) for phrase in phrases):
        raise InputError("Type a word, a disease or a category.")
    return Query(text, f"“{text}”", "words", phrases=phrases)


def interpret(text: str, corpus: Corpus) -> Query:
    """As someone types it, in the box or the shell: a category's name, too, stands for that category."""
    return parse_query(text, corpus)


def stored_ids(concept_ids: Iterable[str], corpus: Corpus, with_narrower: bool = True) -> frozenset[str]:
    """With the symptoms of the same names, and the ids that were merged into these or that curators replaced."""
    release, replacements = vocabulary.current_release(), Replacements(corpus.settlements)
    wanted = set(concept_ids)
    if with_narrower:
        wanted = wanted.union(*map(release.descendants, wanted))
    canonical = set(map(release.canonical, wanted))
    known = {*release, *(alt_id for concept in release.values() for alt_id in concept.alt_ids)}
    known.update(replacements.by_concept)
    return frozenset(id_ for id_ in known if release.canonical(replacements.concept(id_)) in canonical)
