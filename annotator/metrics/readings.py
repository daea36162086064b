"""The finished readings and the gold that figures rest on, loaded from the database in batches."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations, islice
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast

from annotator import vocabulary
from annotator.gold.replacements import Replacements
from annotator.metrics.comparison import Hierarchy, distinct_links, where_both_read
from annotator.models import Annotation, Document, GoldMention, Passage, Reading, User
from annotator.models.documents import DocumentQuerySet
from linking.scope import ScoringScope
from linking.spans import LinkedSpan

HELP_KINDS = ("unassisted", "assisted")
PASSAGES_AT_ONCE = 900
DOCUMENTS_AT_ONCE = 200
SPANS_CACHED = 10_000


class FinishedReading(NamedTuple):
    reader: str
    expertise: str
    assisted: bool
    spans: Sequence[LinkedSpan]


@dataclass(slots=True)
class ReadPassage:
    """A passage that at least one expert has finished. Its readings are in the order of their readers' names."""

    pk: int
    corpus: int
    number: int
    document_pk: int
    year: int | None
    standing: str
    document: int = 0  # its document's place among the names, so that the order of import changes nothing
    readings: list[FinishedReading] = field(default_factory=list)
    gold: Sequence[LinkedSpan] = ()

    @property
    def has_gold(self) -> bool:
        return self.standing == Passage.Standing.GOLD

    def pairs(self) -> Iterator[tuple[FinishedReading, FinishedReading]]:
        """Each two readings, as far as both go."""
        for first, second in combinations(self.readings, 2):
            first_spans, second_spans = where_both_read(first.spans, second.spans)
            yield first._replace(spans=first_spans), second._replace(spans=second_spans)


def help_kind(*readings: FinishedReading) -> str:
    return "assisted" if any(reading.assisted for reading in readings) else "unassisted"


class MetricsData:
    """The passages of these documents that someone has finished, less those excluded or hidden from the viewer."""

    def __init__(
        self, documents: DocumentQuerySet, viewer: User | None = None, only: QuerySet[Any, Any] | None = None
    ) -> None:
        """`only` narrows them to the passages with these ids."""
        chosen = Document.objects.visible().filter(pk__in=documents.values("pk"))
        real = chosen.filter(corpus__is_sample=False)
        self.documents = real if real.exists() else chosen
        self.corpora = {corpus.pk: corpus for corpus in self.documents.corpora()}
        self.replacements = {pk: Replacements(corpus.settlements) for pk, corpus in self.corpora.items()}
        self.scope = ScoringScope(vocabulary.active_release())
        self.hierarchy = Hierarchy(self.scope)
        self.readings = Reading.objects.counted().filter(
            passage__document__in=self.documents, passage__number__isnull=False, passage__is_excluded=False
        )
        if only is not None:
            self.readings = self.readings.filter(passage__in=only)
        self.hidden_passages = 0
        if viewer:
            visible = Exists(Passage.objects.filter(pk=OuterRef("passage")).labels_visible_to(viewer))
            self.hidden_passages = self.readings.filter(~visible).values("passage").distinct().count()
            self.readings = self.readings.filter(visible)
        self.passage_ids = self.readings.values("passage")
        self._span = lru_cache(SPANS_CACHED)(self._make_span)  # readers and gold mostly say the same

    @cached_property
    def passages(self) -> dict[int, ReadPassage]:
        """By document name and line."""
        passages: dict[int, ReadPassage] = {}
        for batch in self._batches():
            gold = GoldMention.objects.filter(passage__in=batch).annotate(entity_type=Value(""))
            for pk, spans in self._spans_by("passage", gold, batch).items():
                batch[pk].gold = self._with_types(spans, batch[pk].readings)
            passages |= batch
        return passages

    def stream_without_gold(self) -> Iterator[ReadPassage]:
        """The same passages, with only a batch in memory."""
        for batch in self._batches():
            yield from batch.values()

    @property
    def is_model_labelled(self) -> bool:
        return self.readings.filter(user__is_sample=True).exists()

    def passage_counts(self) -> dict[str, int]:
        """Every passage, and where it stands. The counts after `total` add up to it."""
        every = Passage.objects.visible().filter(document__in=self.documents)
        counts = every.aggregate(total=Count("pk"), excluded=Count("pk", filter=Q(is_excluded=True)))
        standings = [passage.standing for passage in self.passages.values()]
        return {
            "total": counts["total"],
            **{standing: standings.count(standing) for standing in reversed(Passage.Standing.values)},
            "unread": counts["total"] - counts["excluded"] - self.hidden_passages - len(standings),
            "excluded": counts["excluded"],
            "hidden": self.hidden_passages,
        }

    def gold_counts(self) -> dict[str, int]:
        """`curator_only` are those that no reader marked so: a curator added, split, joined or relinked them."""
        return GoldMention.objects.filter(passage__in=self.passage_ids).aggregate(
            total=Count("pk"),
            by_curator=Count("pk", filter=Q(settled=True)),
            curator_only=Count("pk", filter=Q(experts=0)),
        )

    def _batches(self) -> Iterator[dict[int, ReadPassage]]:
        passages = self._passages_in_order()
        while batch := {passage.pk: passage for passage in islice(passages, PASSAGES_AT_ONCE)}:
            self._add_readings(batch)
            yield batch

    def _passages_in_order(self) -> Iterator[ReadPassage]:
        # Sorted here, since each database has its own order of names.
        named = self.readings.values_list("passage__document__name", "corpus__name", "passage__document").distinct()
        documents = ((document, place) for place, (_, _, document) in enumerate(sorted(named)))
        is_read = Exists(self.readings.filter(passage=OuterRef("pk")))
        while places := dict(islice(documents, DOCUMENTS_AT_ONCE)):
            found = Passage.objects.filter(is_read, document__in=places).order_by("line")
            rows: Iterable[Any] = found.values_list("pk", "corpus", "number", "document", "document__year", "standing")
            passages = [ReadPassage(*row) for row in rows]
            for passage in passages:
                passage.document = places[passage.document_pk]
            yield from sorted(passages, key=lambda passage: passage.document)

    def _add_readings(self, batch: Mapping[int, ReadPassage]) -> None:
        spans = self._spans_by("reading", Annotation.objects.current().filter(passage__in=batch), batch)
        readings = Reading.objects.counted().filter(passage__in=batch)
        help_columns = ("saw_suggestions", "saw_hints", "saw_others")
        rows = readings.values_list("user__username", "user__expertise", "pk", "passage", *help_columns)
        for reader, expertise, pk, passage, *saw_help in sorted(rows):
            batch[passage].readings.append(FinishedReading(reader, expertise, any(saw_help), spans[pk]))

    def _spans_by(
        self, owner: str, rows: QuerySet[Any], batch: Mapping[int, ReadPassage]
    ) -> dict[int, list[LinkedSpan]]:
        """Grouped by the column `owner`. Only the columns that a figure depends on are loaded."""
        spans = defaultdict(list)
        # As text, so that the JSON is decoded only for a span that is not cached.
        other_concepts = Cast("other_concepts", TextField())
        columns = ("start", "end", "text", "flag", "unsure", "entity_type", "concept", other_concepts)
        for owner_pk, passage, *values in rows.values_list(owner, "passage", *columns):
            if span := self._span(batch[passage].corpus, *values):
                spans[owner_pk].append(span)
        return spans

    def _make_span(
        self, corpus: int, start: int, end: int, text: str, flag: str, unsure: bool, kind: str, first: str, others: str
    ) -> LinkedSpan | None:
        """None for one outside the corpus's namespaces."""
        concepts = self.replacements[corpus].concepts((first, *json.loads(others))) if first else ()
        if not self.scope.within(concepts, self.corpora[corpus].namespaces):
            return None
        return LinkedSpan(start, end, text, concepts, flag=flag, unsure=unsure, type=kind)

    def _with_types(self, gold: list[LinkedSpan], readings: Iterable[FinishedReading]) -> list[LinkedSpan]:
        """Gold keeps no type of its own, so it takes that of the votes behind it."""
        votes = distinct_links((span for reading in readings for span in reading.spans if span.type), self.scope)
        if not votes:
            return gold
        links = distinct_links(gold, self.scope)
        return [replace(span, type=votes[key].type) if key in votes else span for key, span in links.items()]
