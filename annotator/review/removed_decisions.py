"""Which term decisions go with removed documents: those on names that stand nowhere else, since they quote them.

They come back with any text that has the name, whether it is restored or imported anew.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.annotating.actions.removals import copy_reviewed_lines, move_term_decisions
from annotator.annotating.carrying.stored_rows import BATCH
from annotator.checking.history import scope_of
from annotator.checking.neighbours import neighbours_of
from annotator.checking.text_matching import NameMatcher
from annotator.models import (
    Corpus,
    Document,
    DroppedCandidate,
    Passage,
    Removal,
    ReviewedLine,
    Suggestion,
    TermDecision,
)
from annotator.models.passages import SHORTEST_DISTINCTIVE
from ontology.grouping import batched, group_by_key

Passages = QuerySet[Any]


def decisions_going_with(corpus: Corpus, documents: QuerySet[Any]) -> list[TermDecision]:
    """If these documents of the corpus are removed."""
    going, staying = corpus.passages.filter(document__in=documents), corpus.passages.exclude(document__in=documents)
    return _only_in(corpus.term_decisions.all(), going, staying)


def decisions_purged_with(removal: Removal, documents: QuerySet[Any]) -> list[TermDecision]:
    """If these documents of the removal are purged. What another removed document needs is left for it."""
    corpus = removal.corpus
    purged = Passage.objects.filter(document__in=documents)
    removed = Passage.objects.filter(corpus__held_for__corpus=corpus).exclude(document__in=documents)
    others = TermDecision.objects.filter(Q(corpus=corpus) | Q(corpus__held_for__corpus=corpus))
    others = others.exclude(corpus=removal.holder)
    held = list(_held_by(removal.holder))
    needed = standing_in([decision for decision in held if not _is_of_removed_import(decision)], removed)
    # Such as one that waited in an outbox until the documents had gone.
    late = _only_in(others, purged, corpus.passages.all(), removed)
    return [decision for decision in held if decision not in needed] + late


def gather_for_purge(removal: Removal) -> None:
    """Afterwards its holder has just the decisions that are to be erased."""
    if removal.holder is None:
        return
    purged = set(decisions_purged_with(removal, removal.holder.documents.all()))
    move_term_decisions(purged, removal.holder)
    for holder in _other_holders(removal):
        left = removal.holder.term_decisions.all()
        move_term_decisions(standing_in([each for each in left if each not in purged], holder.passages.all()), holder)


def split_decisions(rest: Corpus, part: Corpus) -> None:
    """Between two holders, once the documents of `part` have been set apart."""
    move_term_decisions(_only_in(rest.term_decisions.all(), part.passages.all(), rest.passages.all()), part)


def release_decisions(removal: Removal) -> None:
    """Call before its documents go back. A name that they share with others that were removed later comes too."""
    corpus, holder = removal.corpus, removal.holder
    assert holder
    elsewhere = _held_by(*_other_holders(removal))
    shared = standing_in([each for each in elsewhere if not _is_of_removed_import(each)], holder.passages.all())
    own = set(_held_by(holder))
    for other in _other_holders(removal):  # whose documents may be the only ones with an imported name
        imported = filter(_is_of_removed_import, own)
        going = _only_in(imported, other.passages.all(), holder.passages.all(), corpus.passages.all())
        move_term_decisions(going, other)
        own.difference_update(going)
    move_term_decisions(own | shared, corpus)


def bring_back_review(corpus: Corpus, documents: Sequence[Document]) -> None:
    """Give imported documents the review that went with removed ones. Hold the corpus's `text_lock`.

    That is the decisions on their names, and the reviewed lines of passages that they have word for word.
    """
    holders = list(_holders(corpus))
    if not holders:
        return
    passages = corpus.passages.visible().filter(document__in=documents)
    held = [each for each in _held_by(*holders) if not _is_of_removed_import(each)]
    returning = standing_in(held, passages)
    removed_lines = ReviewedLine.objects.filter(passage__corpus__in=holders, passage__text__in=passages.values("text"))
    if returning or removed_lines.exists():
        with transaction.atomic():
            move_term_decisions(returning, corpus)
            copy_reviewed_lines(_with_same_passages(removed_lines.filter(decision__corpus=corpus), passages))


def _with_same_passages(lines: QuerySet[ReviewedLine], passages: Passages) -> Iterator[tuple[ReviewedLine, Passage]]:
    alike = passages.filter(text__in=lines.values("passage__text")).select_related("document")
    by_text = group_by_key((passage.text, passage) for passage in alike)
    for line in lines.select_related("passage__document").order_by("pk"):
        old = line.passage
        for new in by_text.get(old.text, ()):
            is_in_same_place = (new.document.name, new.line) == (old.document.name, old.line)
            if is_in_same_place or len(new.text) >= SHORTEST_DISTINCTIVE:
                yield line, new


def standing_in(decisions: Iterable[TermDecision], passages: Passages) -> set[TermDecision]:
    """Those whose name stands in one of the passages, with the neighbours that they ask for."""
    decisions = list(decisions)
    lines = ReviewedLine.objects.filter(passage__in=passages)
    with_lines = {
        pk
        for few in batched(decisions, BATCH)
        for pk in lines.filter(decision__in=few).values_list("decision", flat=True).distinct()
    }
    found = {decision for decision in decisions if decision.pk in with_lines}
    for model in (Suggestion, DroppedCandidate):
        rows = model.objects.filter(passage__in=passages)
        found.update(_among_spans([each for each in decisions if each not in found], rows))
    # A name that this run has passed over may be found by the next.
    found.update(_in_texts([each for each in decisions if each not in found], passages))
    return found


def _only_in(decisions: Iterable[TermDecision], passages: Passages, *others: Passages) -> list[TermDecision]:
    found = standing_in(decisions, passages)
    for each in others:
        found -= standing_in(found, each)
    return sorted(found, key=lambda decision: decision.pk)


def _among_spans(decisions: Sequence[TermDecision], spans: QuerySet[Any]) -> Iterator[TermDecision]:
    for few in batched(decisions, BATCH):
        terms = set(spans.filter(term__in={each.term for each in few}).values_list("term", flat=True).distinct())
        for decision in (each for each in few if each.term in terms):
            scope = scope_of(decision)
            places = spans.filter(term=decision.term).values_list("passage__text", "start", "end")
            if not scope.words or any(scope.has_neighbours(*neighbours_of(*place)) for place in places.iterator()):
                yield decision


def _in_texts(decisions: Sequence[TermDecision], passages: Passages) -> set[TermDecision]:
    by_term = group_by_key((decision.term, decision) for decision in decisions)
    matcher = NameMatcher({decision.term: decision.text for decision in decisions})
    found: set[TermDecision] = set()
    for text in passages.values_list("text", flat=True).iterator() if decisions else ():
        for start, end, term in matcher.find(text):
            neighbours = neighbours_of(text, start, end)
            found.update(each for each in by_term[term] if scope_of(each).has_neighbours(*neighbours))
        if len(found) == len(decisions):
            break
    return found


def _held_by(*holders: Corpus | None) -> QuerySet[TermDecision]:
    return TermDecision.objects.filter(corpus__in=filter(None, holders)).select_related("annotation_import")


def _is_of_removed_import(decision: TermDecision) -> bool:
    """For one that a holder has."""
    return decision.annotation_import is not None and decision.annotation_import.corpus_id == decision.corpus_id


def _holders(corpus: Corpus) -> QuerySet[Corpus]:
    return Corpus.with_removed.filter(held_for__corpus=corpus, held_for__is_purging=False).order_by("pk")


def _other_holders(removal: Removal) -> QuerySet[Corpus]:
    return _holders(removal.corpus).exclude(held_for=removal)
