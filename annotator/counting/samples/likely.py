"""Passages without a hit in which one may well have been missed.

Among all passages without hits, misses are too rare for a sample to meet. The choice here bears on how narrow an
interval is, and not on whether the estimate is right on average. Its constants were tuned on BC5CDR's training set.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from annotator import vocabulary
from annotator.counting.finding import Finder
from annotator.counting.records import Query
from annotator.counting.words import word_hits
from annotator.models import DroppedCandidate
from ontology.languages import Language
from ontology.release import Release

MOST_LIKELY = 0.025  # of the passages, or as many as have hits if that is more
MOST_STEMS = 24
STEM_LENGTH = 6  # letters: "tuberc" finds "tubercle" and "tuberculous"
COMMONEST_WORD = 3e-5  # as a share of everyday text: "fever" is rarer, "disease" is not


class Place(NamedTuple):
    document: int
    number: int


def likely_misses(finder: Finder, query: Query, places: Mapping[int, Place], with_hits: Collection[int]) -> set[int]:
    """`places` has each passage of the frame by its id. The rarest signs are taken first, while there is room."""
    without_hits = places.keys() - with_hits
    room = max(MOST_LIKELY * len(places), len(with_hits))
    likely: set[int] = set()
    for found in sorted((without_hits & each for each in _signs(finder, query, places, with_hits)), key=len):
        if len(likely | found) <= room:
            likely |= found
    return likely


def _signs(finder: Finder, query: Query, places: Mapping[int, Place], with_hits: Collection[int]) -> Iterator[set[int]]:
    """The passages that have each."""
    corpus, release = finder.selection.corpus, vocabulary.current_release()
    dropped = DroppedCandidate.objects.filter(run__corpus=corpus).values_list("passage", "concept")
    yield {passage for passage, concept in dropped.iterator() if concept in query.wanted_concepts}

    widest = _widest(query.wanted_concepts, release)
    names = [each.printed for each in finder.links.names(query.wanted_concepts)][:MOST_STEMS]
    names += [name.name for concept in widest for name in release[concept].names]
    for stem in _stems(names, release.language)[:MOST_STEMS]:
        yield {each.passage for each in word_hits(corpus, [stem])}

    broader = {parent for concept in widest for parent in release[concept].parents}
    yield {each.passage for each in finder.links.hits(broader)}

    # A name is often given in full once, and shortened or abbreviated after that.
    near = {Place(places[pk].document, places[pk].number + step) for pk in with_hits for step in (-1, 1)}
    yield {pk for pk, place in places.items() if place in near}
    naming = {places[pk].document for pk in with_hits}
    yield {pk for pk, place in places.items() if place.document in naming}


def _widest(concepts: frozenset[str], release: Release) -> list[str]:
    return sorted(id_ for id_ in concepts if id_ in release and concepts.isdisjoint(release[id_].parents))


def _stems(names: list[str], language: Language) -> list[str]:
    """As phrases to look for, in the order of the names."""
    words = (word for name in names for word in language.plain_words(name))
    uncommon = (word for word in words if len(word) > 1 and language.frequency(word) < COMMONEST_WORD)
    return list(dict.fromkeys(word if len(word) < STEM_LENGTH else f"{word[:STEM_LENGTH]}*" for word in uncommon))
