"""What someone typed, as a query."""

import re

from annotator import vocabulary
from annotator.counting.categories.lookup import category_named, is_category_text
from annotator.counting.categories.queries import category_query, parse_category
from annotator.counting.concept_ids import stored_ids
from annotator.counting.records import Query
from annotator.models import Corpus
from ontology.errors import InputError

ALONE = " alone"  # after a concept's id: without its narrower concepts
ALTERNATIVES = re.compile(r"\s+OR\s+")


def parse_query(text: str, corpus: Corpus) -> Query:
    """As an address has it: a concept's id, `category:` and a category's key, or words. Raises `InputError`."""
    text = " ".join(text.split())
    if is_category_text(text):
        return parse_category(text, corpus)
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
    if category := category_named(text, corpus):
        return category_query(category, corpus)
    return parse_query(text, corpus)
