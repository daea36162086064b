"""The finished readings and the gold that figures rest on, read from the database in batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations, islice
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Value

from annotator import vocabulary
from annotator.gold.replacements import Replacements
from annotator.metrics.comparison import Mark, Marking, where_both_read
from annotator.metrics.concepts import Concepts
from annotator.models import Annotation, Document, GoldMention, Passage, Reading, User
from annotator.models.documents import DocumentQuerySet

HELP = ("unassisted", "assisted")
BATCH = 900  # passages
DOCUMENTS_AT_ONCE = 200
MARKS_KEPT = 10_000
PASSAGE_FIELDS = ("pk", "corpus", "number", "document", "document__year", "standing")
MARK_FIELDS = ("start", "end", "text", "flag", "unsure", "entity_type", "concept")


class FinishedReading(NamedTuple):
    reader: str
    expertise: str
    assisted: bool
    marking: Marking


@dataclass(slots=True)
class ReadPassage:
    pk: int
    corpus: int
    number: int
    document_pk: int
    year: int | None
    standing: str
    document: int = 0  # its document's place among the names, so that the order of import changes nothing
    readings: list[FinishedReading] = field(default_factory=list)
    gold: list[Mark] = field(default_factory=list)

    @property
    def has_gold(self) -> bool:
        return self.standing == Passage.Standing.GOLD

    def pairs(self) -> Iterator[tuple[FinishedReading, FinishedReading]]:
        """Each two readings, as far as both go."""
        for first, second in combinations(self.readings, 2):
            one, other = where_both_read(first.marking, second.marking)
            yield first._replace(marking=one), second._replace(marking=other)


def help_given(*readings: FinishedReading) -> str:
    return "assisted" if any(reading.assisted for reading in readings) else "unassisted"


class Campaign:
    """The passages of these documents that someone has finished, less those excluded or hidden from the viewer."""

    def __init__(self, documents: DocumentQuerySet, viewer: User | None = None) -> None:
        chosen = Document.objects.visible().filter(pk__in=documents.values("pk"))
        real = chosen.filter(corpus__is_sample=False)
        self.documents = real if real.exists() else chosen
        self.corpora = {corpus.pk: corpus for corpus in self.documents.corpora()}
        self.settlements = {pk: Replacements(corpus.settlements) for pk, corpus in self.corpora.items()}
        self.concepts = Concepts(vocabulary.active_release())
        readings = Reading.objects.counted().filter(
            passage__document__in=self.documents, passage__number__isnull=False, passage__is_excluded=False
        )
        self.hidden = 0
        if viewer:
            allowed = Exists(Passage.objects.filter(pk=OuterRef("passage")).labels_visible_to(viewer))
            self.hidden = readings.filter(~allowed).values("passage").distinct().count()
            readings = readings.filter(allowed)
        self.readings = readings
        self.passage_ids = readings.values("passage")
        self._mark = lru_cache(MARKS_KEPT)(self._new_mark)  # readers and gold mostly say the same

    @cached_property
    def passages(self) -> dict[int, ReadPassage]:
        return {passage.pk: passage for passage in self.stream()}

    def stream(self) -> Iterator[ReadPassage]:
        """The same passages, by document name and line, with only a batch in memory."""
        bare = self._bare_passages()
        while batch := {passage.pk: passage for passage in islice(bare, BATCH)}:
            self._add_readings(batch)
            gold = GoldMention.objects.filter(passage__in=batch).annotate(entity_type=Value(""))
            for pk, marks in self._marks(gold, "passage", batch).items():
                batch[pk].gold = _with_types(marks, batch[pk].readings)
            yield from batch.values()

    @property
    def is_model_labelled(self) -> bool:
        return self.readings.filter(user__is_sample=True).exists()

    def census(self) -> dict[str, int]:
        """Every passage, and where it stands. The counts after `total` add up to it."""
        every = Passage.objects.visible().filter(document__in=self.documents)
        counts = every.aggregate(total=Count("pk"), excluded=Count("pk", filter=Q(is_excluded=True)))
        standings = [passage.standing for passage in self.passages.values()]
        unread = counts["total"] - counts["excluded"] - self.hidden - len(standings)
        read = {standing: standings.count(standing) for standing in reversed(Passage.Standing.values)}
        return {
            "total": counts["total"],
            **read,
            "unread": unread,
            "excluded": counts["excluded"],
            "hidden": self.hidden,
        }

    def _bare_passages(self) -> Iterator[ReadPassage]:
        # Sorted here, since each database has its own order of names.
        read = self.readings.values_list("passage__document__name", "corpus__name", "passage__document").distinct()
        places = ((document, place) for place, (_, _, document) in enumerate(sorted(read)))
        is_read = Exists(self.readings.filter(passage=OuterRef("pk")))
        while some := dict(islice(places, DOCUMENTS_AT_ONCE)):
            rows: Iterable[Any] = (
                Passage.objects.filter(is_read, document__in=some).order_by("line").values_list(*PASSAGE_FIELDS)
            )
            passages = (ReadPassage(*row) for row in rows)
            for passage in sorted(passages, key=lambda passage: some[passage.document_pk]):
                passage.document = some[passage.document_pk]
                yield passage

    def _add_readings(self, batch: Mapping[int, ReadPassage]) -> None:
        marks = self._marks(Annotation.objects.current().filter(passage__in=batch), "reading", batch)
        rows = (
            Reading.objects.counted()
            .filter(passage__in=batch)
            .values_list(
                "user__username", "user__expertise", "pk", "passage", "saw_suggestions", "saw_hints", "saw_others"
            )
        )
        for reader, expertise, pk, passage, *saw in sorted(rows):
            batch[passage].readings.append(FinishedReading(reader, expertise, any(saw), Marking(marks[pk])))

    def _marks(self, spans: QuerySet[Any], owner: str, batch: Mapping[int, ReadPassage]) -> dict[int, list[Mark]]:
        marks = defaultdict(list)
        for key, passage, others, *values in spans.values_list(owner, "passage", "other_concepts", *MARK_FIELDS):
            if mark := self._mark(batch[passage].corpus, *values, *others):
                marks[key].append(mark)
        return marks

    def _new_mark(
        self, corpus: int, start: int, end: int, text: str, flag: str, unsure: bool, kind: str, *ids: str
    ) -> Mark | None:
        """None for one outside the corpus's namespaces."""
        concepts = self.settlements[corpus].concepts(ids) if ids[0] else ()
        if not self.concepts.within(concepts, self.corpora[corpus].namespaces):
            return None
        meaning = self.concepts.canonical_ids(concepts)
        return Mark(start, end, text, concepts, unsure=unsure, type=kind, flag=flag, meaning=meaning)


def _with_types(gold: list[Mark], readings: Iterable[FinishedReading]) -> list[Mark]:
    """Gold keeps no type of its own, so it takes that of the votes behind it."""
    types = {link: mark.type for reading in readings for link, mark in reading.marking.links.items() if mark.type}
    if not types:
        return gold
    return [replace(mark, type=types.get((mark.start, mark.end, mark.meaning), "")) for mark in gold]
