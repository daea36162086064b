"""One member's readings beside the other readers' and the gold, as far as the viewer may see them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef

from annotator.metrics.agreement import AGREEMENT_RATIOS
from annotator.metrics.comparison import MatchCounts, compare_readings, where_both_read
from annotator.metrics.drilldown import SideBySide, readers_table
from annotator.metrics.figures import CountsByDocument
from annotator.metrics.readings import FinishedReading, MetricsData, ReadPassage, help_kind
from annotator.metrics.tables import FigureCell
from annotator.models import Annotation, Membership, Origin, Passage, Reading, User
from linking.spans import LinkedSpan

FIGURES = ("span_f1", "link_f1", "flag_agreement")
RATIOS = [ratio for ratio in AGREEMENT_RATIOS if ratio.name in FIGURES]
GOLD = "The gold"  # with a space, which no account's name has
TOTALS = {"unassisted": "Others, both unassisted", "assisted": "Others, with help", "gold": GOLD}


class AgreementRow(NamedTuple):
    label: str
    passages: int
    cells: list[FigureCell]


class ComparedReading(NamedTuple):
    reading: Reading
    table: SideBySide


class MemberWork:
    def __init__(self, member: Membership, viewer: User) -> None:
        self._name = member.user.username
        theirs = Reading.objects.filter(corpus=member.corpus_id, user=member.user_id).included()
        is_visible = Exists(Passage.objects.filter(pk=OuterRef("passage")).labels_visible_to(viewer))
        has_annotations = Exists(Annotation.objects.current().filter(reading=OuterRef("pk")))
        # A newcomer may not know yet that a passage must be finished, so unfinished work is shown too.
        unfinished = theirs.in_progress().filter(has_annotations, is_opened=True)
        self._readings = (theirs.finished() | unfinished).filter(is_visible)
        self.hidden = theirs.finished().filter(~is_visible).count()
        self._data = MetricsData(member.corpus.documents.all(), only=self._readings.values("passage"))
        self._totals: dict[str, CountsByDocument] = defaultdict(lambda: CountsByDocument(MatchCounts))
        self._by_reader: dict[str, CountsByDocument] = defaultdict(lambda: CountsByDocument(MatchCounts))
        self._differing: set[int] = set()
        for passage in self._data.passages.values():
            self._compare(passage)

    def totals(self) -> list[AgreementRow]:
        return [_row(label, self._totals[key]) for key, label in TOTALS.items() if self._totals[key]]

    def by_reader(self) -> list[AgreementRow]:
        return [_row(reader, counts) for reader, counts in sorted(self._by_reader.items())]

    def count_unfinished(self) -> int:
        return self._readings.in_progress().count()

    def count_origins(self) -> dict[str, int]:
        """How their annotations came about, which tells whether they look beyond the suggestions."""
        annotations = Annotation.objects.current().filter(reading__in=self._readings)
        counts = dict(annotations.values_list("origin").annotate(Count("pk")))
        return {origin: counts.get(origin, 0) for origin in Origin.values}

    def reading_ids(self) -> tuple[list[int], list[int]]:
        """All of them, and those where they differ from another reader or from the gold; the latest first."""
        rows = list(self._readings.order_by("-updated_at", "-pk").values_list("pk", "passage"))
        return [pk for pk, _ in rows], [pk for pk, passage in rows if passage in self._differing]

    def side_by_side(self, reading_ids: Iterable[int]) -> Iterator[ComparedReading]:
        readings = self._readings.filter(pk__in=list(reading_ids)).select_related("passage__document")
        for reading in readings.order_by("-updated_at", "-pk"):
            passage = self._data.passages.get(reading.passage_id)
            sides = {each.reader: each.spans for each in passage.readings} if passage else {}
            own = sides.pop(self._name) if self._name in sides else _spans_of(reading)
            if passage and passage.has_gold:
                sides[GOLD] = passage.gold
            yield ComparedReading(reading, readers_table(self._data.scope, {self._name: own, **sides}))

    def _compare(self, passage: ReadPassage) -> None:
        own = next((reading for reading in passage.readings if reading.reader == self._name), None)
        if own is None:
            return
        for other in passage.readings:
            if other is not own:
                counts = self._counts(passage, own, other.spans)
                self._totals[help_kind(own, other)].add(passage.document, counts, passage.pk)
                self._by_reader[other.reader].add(passage.document, counts, passage.pk)
        if passage.has_gold:
            gold = [self._as_chosen(mention, own) for mention in passage.gold]
            self._totals["gold"].add(passage.document, self._counts(passage, own, gold), passage.pk)

    def _as_chosen(self, mention: LinkedSpan, own: FinishedReading) -> LinkedSpan:
        """Where a curator has accepted several concepts, each of them is right."""
        canonical = self._data.scope.canonical_ids
        for span in own.spans:
            if span.offsets == mention.offsets and set() < canonical(span.concepts) < canonical(mention.concepts):
                return replace(mention, concepts=span.concepts)
        return mention

    def _counts(self, passage: ReadPassage, own: FinishedReading, others: Sequence[LinkedSpan]) -> MatchCounts:
        counts, _ = compare_readings(*where_both_read(own.spans, others), self._data.hierarchy)
        if not counts.readings_alike or counts.flags_matched < counts.spans_matched:
            self._differing.add(passage.pk)
        return counts


def _row(label: str, counts: CountsByDocument) -> AgreementRow:
    figures = counts.figures(RATIOS)
    return AgreementRow(label, counts.passages, [FigureCell.of(figures, name, {}) for name in FIGURES])


def _spans_of(reading: Reading) -> list[LinkedSpan]:
    return [annotation.as_span() for annotation in Annotation.objects.current().filter(reading=reading)]
