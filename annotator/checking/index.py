"""The occurrences that reviewers may be shown: none in an unassisted, excluded or removed passage."""

from collections.abc import Iterator

from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Name, Occurrence
from annotator.checking.rules import Rules
from annotator.checking.text_matching import NameMatcher
from annotator.models import Corpus
from ontology.grouping import batched


def all_occurrences(corpus: Corpus) -> Iterator[Occurrence]:
    added = NameMatcher(Rules.of(corpus).added_names())
    passages = corpus.passages.included().assisted().order_by("number")
    for texts in batched(passages.values_list("pk", "text"), 500):
        for occurrences in occurrences_in(corpus, dict(texts), added).values():
            yield from occurrences


def occurrences_of(corpus: Corpus, name: Name) -> list[Occurrence]:
    return [occurrence for occurrence in all_occurrences(corpus) if occurrence.name == name]


def names_of(corpus: Corpus, term: str) -> set[Name]:
    return {occurrence.name for occurrence in all_occurrences(corpus) if occurrence.name.term == term}
