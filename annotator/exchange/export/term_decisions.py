"""Which term decisions an export holds. A decision quotes its name, so it goes only with passages that have it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import Q

from annotator.checking.decision_records import decision_record
from annotator.checking.history import histories, in_force, scope_of
from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Scope
from annotator.checking.suggested_marks import suggested_marks
from annotator.checking.text_matching import NameMatcher
from annotator.exchange.export.scope import ExportScope
from annotator.formats.annotations.header import TermDecisionRecord
from annotator.formats.annotations.splits import Splits
from annotator.formats.annotations.without_text import (
    QUOTED_WORDS,
    TERM_CHARACTERS,
    TERM_WORDS,
    quoting,
    words_of,
)
from annotator.formats.report import Report
from annotator.models import Corpus, ReviewedLine, Source, TermDecision
from annotator.models.passages import PassageQuerySet
from annotator.progress import Progress
from ontology.grouping import group_by_key

BATCH = 500
COMMENTS_UNASKED = "comments, which are exported only when asked for"


class ExportedDecisions:
    def __init__(self, scope: ExportScope, splits: Splits, report: Report, progress: Progress) -> None:
        self._scope, self._splits, self._report, self._progress = scope, splits, report, progress
        self._found: list[tuple[TermDecisionRecord, set[str]]] = []  # each with the splits in which its name stands
        self.suggested_marks: dict[UUID, tuple[str, bool]] = {}
        for corpus in scope.documents.corpora() if scope.has_term_decisions else ():
            self._add(corpus)
        self.records = tuple(record for record, _ in self._found)
        if self.records:
            report.done["term decisions"] = len(self.records)

    def in_split(self, split: str) -> tuple[TermDecisionRecord, ...]:
        """No split means the whole export."""
        return tuple(record for record, splits in self._found if not split or split in splits)

    def by_first_split(self) -> dict[str, list[TermDecisionRecord]]:
        """Each once. A name that only the test split has is then not among what is trained on."""
        return group_by_key((min(splits, key=self._splits.names.index), record) for record, splits in self._found)

    def _add(self, corpus: Corpus) -> None:
        scope, left_out = self._scope, self._report.left_out
        decisions = self._stored(corpus)
        if not decisions:
            return
        every = corpus.passages.visible()
        written = scope.allowed.filter(corpus=corpus, document__in=scope.documents)
        unwritten = every.filter(~Q(pk__in=written))
        if scope.options.splits or unwritten.exists():
            splits = self._splits_with_names(corpus, decisions, written)
        else:
            splits = {scope_of(decision): set(self._splits.names) for decision in decisions}
        kept = [decision for decision in decisions if scope_of(decision) in splits]
        left_out["term decisions on names that stand in none of these passages"] += len(decisions) - len(kept)
        if scope.options.no_text:
            kept = self._without_quotes(kept, every)
        withheld = every if scope.options.no_text else unwritten
        comments = self._comments(kept, withheld)
        if scope.options.format == "sssom":
            self.suggested_marks |= suggested_marks(kept)
        for decision in kept:
            record = decision_record(decision, corpus, with_comment=decision.comment in comments)
            self._found.append((record, splits[scope_of(decision)]))

    def _stored(self, corpus: Corpus) -> list[TermDecision]:
        if self._scope.format.is_lossless:
            return list(corpus.term_decisions.select_related("user", "withdrawn_by"))
        keys = {decision.key for history in histories(corpus).values() if (decision := in_force(history))}
        return [each for each in corpus.term_decisions.select_related("user") if each.key in keys]

    def _splits_with_names(
        self, corpus: Corpus, decisions: Sequence[TermDecision], passages: PassageQuerySet
    ) -> dict[Scope, set[str]]:
        """A decision may reach its term under another concept, so the term and its neighbours alone count here."""
        by_term = group_by_key((each.name.term, each) for each in set(map(scope_of, decisions)))
        by_pk = {decision.pk: scope_of(decision) for decision in decisions}
        added = NameMatcher({each.term: each.text for each in decisions if each.source == Source.ADDED})
        found: dict[Scope, set[str]] = defaultdict(set)
        for number, rows in enumerate(_batches(passages)):
            self._progress.show("Finding the names that were decided", number * BATCH)
            split_of = {pk: self._splits.of(document) for pk, _, document in rows}
            for pk, occurrences in occurrences_in(corpus, {pk: text for pk, text, _ in rows}, added).items():
                for occurrence in occurrences:
                    for each in by_term.get(occurrence.name.term, ()):
                        if each.has_neighbours(occurrence.before, occurrence.after):
                            found[each].add(split_of[pk])
            lines = ReviewedLine.objects.filter(passage__in=list(split_of))
            for decision, pk in lines.values_list("decision", "passage"):
                if decision in by_pk:
                    found[by_pk[decision]].add(split_of[pk])
        return found

    def _without_quotes(self, decisions: Sequence[TermDecision], passages: PassageQuerySet) -> list[TermDecision]:
        """A name is quoted as an annotated term is, unless it is a piece of the text, alone or with its neighbours."""
        long_names = {words for each in decisions if len(words := words_of(each.text)) >= QUOTED_WORDS}
        whole_passages = long_names.intersection(map(words_of, _texts(passages))) if long_names else set()

        def is_term(decision: TermDecision) -> bool:
            words, neighbours = words_of(decision.text), scope_of(decision).words
            if neighbours and len(words) + neighbours >= QUOTED_WORDS:
                return False
            return len(decision.text) <= TERM_CHARACTERS and len(words) <= TERM_WORDS and words not in whole_passages

        kept = list(filter(is_term, decisions))
        self._report.left_out["term decisions whose words quote a passage"] += len(decisions) - len(kept)
        return kept

    def _comments(self, decisions: Sequence[TermDecision], withheld: PassageQuerySet) -> set[str]:
        """Those that may be written."""
        comments = [decision.comment for decision in decisions if decision.comment]
        if not self._scope.has_comments:
            self._report.left_out[COMMENTS_UNASKED] += len(comments)
            return set()
        quotes = quoting(comments, _texts(withheld))
        self._report.left_out["comments that quote a passage"] += sum(comment in quotes for comment in comments)
        return set(comments) - quotes


def _batches(passages: PassageQuerySet) -> Iterator[list[tuple[int, str, str]]]:
    """Their ids, texts and documents' names. No cursor stays open."""
    rows, last = passages.order_by("pk").values_list("pk", "text", "document__name"), 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        yield batch
        last = batch[-1][0]


def _texts(passages: PassageQuerySet) -> Iterator[str]:
    return (text for batch in _batches(passages) for _, text, _ in batch)
