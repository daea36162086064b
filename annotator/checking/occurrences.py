"""Where names stand in passages: what the shown run suggested or dropped, and the names that reviewers added."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotator.checking.neighbours import neighbours_of
from annotator.checking.records import Name, Occurrence
from annotator.checking.text_matching import NameMatcher
from annotator.models import Corpus, DroppedCandidate, Source, Suggestion
from ontology.concept import namespace_of

COLUMNS = ("passage", "start", "end", "text", "term", "concept", "label", "flag", "broader", "typo", "confidence")


def occurrences_in(corpus: Corpus, texts: Mapping[int, str], added: NameMatcher) -> dict[int, list[Occurrence]]:
    """For some hundreds of passages, given as their texts by id. Each passage's are in the order of the text."""
    found: dict[int, list[Occurrence]] = {pk: [] for pk in texts}
    for occurrence in _from_runs(corpus, texts):
        found[occurrence.passage].append(occurrence)
    for pk, occurrences in found.items():
        occurrences += added_occurrences(pk, texts[pk], occurrences, added)
        occurrences.sort(key=lambda occurrence: (occurrence.start, occurrence.end, occurrence.name))
    return found


def added_occurrences(passage: int, text: str, known: Collection[Occurrence], added: NameMatcher) -> list[Occurrence]:
    """Words that a suggestion holds already are reviewed with that suggestion."""
    suggested = [each for each in known if each.name.source == Source.SUGGESTED]
    return [
        Occurrence(passage, start, end, text[start:end], Name(term, Source.ADDED, ""), *neighbours_of(text, start, end))
        for start, end, term in added.find(text)
        if not any(each.start <= start and end <= each.end for each in suggested)
    ]


def names_in_runs(corpus: Corpus, term: str) -> set[Name]:
    """The senses that the shown run gives a term, in the passages that reviewers may be shown."""
    passage = corpus.passages.included().assisted().filter(pk=OuterRef("passage"))
    names = set()
    for source, model in ((Source.SUGGESTED, Suggestion), (Source.DROPPED, DroppedCandidate)):
        rows = model.objects.filter(term=term)
        for concept in set(rows.values_list("concept", flat=True).distinct()):
            if _is_annotated(corpus, concept):
                one = model.objects.filter(pk=OuterRef("pk"), concept=concept).shown()
                if rows.filter(Exists(one), Exists(passage)).exists():
                    names.add(Name(term, source, concept))
    return names


def _is_annotated(corpus: Corpus, concept: str) -> bool:
    return not corpus.namespaces or not concept or namespace_of(concept) in corpus.namespaces


def _from_runs(corpus: Corpus, texts: Mapping[int, str]) -> Iterator[Occurrence]:
    sources: dict[str, QuerySet[Any]] = {
        Source.SUGGESTED: Suggestion.objects.shown(),
        Source.DROPPED: DroppedCandidate.objects.shown(),
    }
    for source, rows in sources.items():
        for pk, start, end, text, term, concept, *rest in rows.filter(passage__in=list(texts)).values_list(*COLUMNS):
            if not _is_annotated(corpus, concept):
                continue
            neighbours = neighbours_of(texts[pk], start, end)
            yield Occurrence(pk, start, end, text, Name(term, source, concept), *neighbours, *rest)
