"""Correcting the counts of a search from the samples that were drawn for its queries.

A sample is compared with the hits as they were when it was drawn. A later run or term decision may have learned from
the sample's own gold, and would look better there than it is elsewhere. So the corrected count, which estimates what
readers would find, is the same whichever run and tier are shown.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from annotator.checking.index_statements import among
from annotator.counting.arrays import Found
from annotator.counting.finding import Finder
from annotator.counting.records import Counts, Measure, Search, Selection, Series, Tier
from annotator.counting.samples.drawing import definition_of, samples_for, why_no_sample
from annotator.counting.samples.frame import Frame, Stratum
from annotator.counting.samples.progress import SampleProgress, progress_of
from annotator.counting.samples.tally import FEWEST_IN_GROUP, Tally, Weights
from annotator.models import Corpus, CountSample, Passage
from annotator.models.number_columns import columns_of
from ontology.grouping import batched

BATCH = 5000  # passages' numbers in one query
MEASURES = (Measure.PER_10K, Measure.HITS)  # the others' denominators are the linker's too, or they count passages


class Counted(NamedTuple):
    pk: int
    document: int
    number: int
    standing: str


def with_corrections(counts: Counts, finder: Finder) -> Counts:
    """With `Row.corrected` and `Series.correction`, for each series whose query has a sample."""
    viewer = counts.search.selection.viewer
    if viewer and not viewer.curates:  # it rests on gold, and a reader must not learn which question a sample is for
        return counts
    return replace(counts, series=[_corrected(series, counts.search, finder) for series in counts.series])


def _corrected(series: Series, search: Search, finder: Finder) -> Series:
    samples = samples_for(series.query, search.selection.corpus) if series.query.needs_links else []
    if not samples:
        return series
    if reason := why_no_sample(series.query, search.selection.tier) or _why_not_shown(search):
        return replace(series, correction=reason)
    definition = definition_of(series.query, search.selection.corpus)
    samples = [sample for sample in samples if sample.definition == definition]
    if not samples:
        return replace(series, correction="The category has changed since its sample was drawn, so it needs a new one.")
    corrections = [Correction(series, search.by, finder, sample) for sample in samples]
    return max(corrections, key=lambda correction: correction.merit).series()


def _why_not_shown(search: Search) -> str:
    viewer, corpus = search.selection.viewer, search.selection.corpus
    if viewer and viewer.takes_passages and not viewer.reviews and corpus.suggestions == Corpus.Suggestions.NEVER:
        return "A corrected count rests on suggestions, which this corpus does not show you while you have a queue."
    if search.measure not in MEASURES:
        return "Shares are not corrected. Choose hits, or hits per 10,000 words."
    return ""


class Correction:
    """What one sample says of one series."""

    def __init__(self, series: Series, by: str, finder: Finder, sample: CountSample) -> None:
        self._series, self._by, self._finder = series, by, finder
        self._selection = finder.selection
        self.progress: SampleProgress = progress_of(sample, self._selection.viewer)
        self._frame = self._visible_part(Frame.unpacked(sample.frame))
        self._prefix = [number for number in self.progress.prefix if number in self._frame]
        self._weights = Weights.of(self._frame, self._prefix)

    @property
    def is_ready(self) -> bool:
        return not self.progress.needed and self._weights.reach_every_stratum

    @property
    def merit(self) -> tuple[bool, bool, int, int]:
        """Of several samples the best is used. What their readers found has no say in this."""
        if not self.is_ready:
            return False, False, len(self._prefix), self.progress.sample.pk
        total = self._tallies[None]
        return True, total.is_covered, total.read, self.progress.sample.pk

    def series(self) -> Series:
        series = self._series
        if self.progress.needed:
            return replace(series, correction=f"Not corrected yet. {self.progress.sentence}")
        if not self.is_ready:
            return replace(series, correction="Not corrected yet: too few of the passages that you may see are read.")
        rows = [replace(row, corrected=self._tallies[row.group].estimate(self._weights)) for row in series.rows]
        total = replace(series.total, corrected=self._tallies[None].estimate(self._weights))
        corrected = replace(series, rows=rows, total=total)
        return replace(corrected, correction=" ".join(self._sentences(corrected)))

    def _visible_part(self, frame: Frame) -> Frame:
        """Without the unassisted share, if any of that is hidden.

        Which of those passages a viewer sees depends on which were drawn and read, so they are no random sample.
        """
        if not self.progress.is_blind or not any(
            each.hidden.passages for each in self._finder.links.extents().values()
        ):
            return frame
        corpus = self._selection.corpus
        unassisted = corpus.passages.visible().filter(draw__lt=corpus.unassisted_share)
        return frame.without([number for number in unassisted.values_list("number", flat=True) if number])

    @cached_property
    def _tallies(self) -> dict[str | None, Tally]:
        """By group, and the total under None."""
        frame, series, prefix = self._frame, self._series, set(self._prefix)
        tallies: dict[str | None, Tally] = {row.group: Tally(row.extent.counted.passages) for row in series.rows}
        tallies[None] = Tally(series.total.extent.counted.passages)
        unread = self._unread()
        for stratum, is_of_it in ((Stratum.LIKELY, unread.hits == 0), (Stratum.HITS, unread.hits > 0)):
            for group, (hits, passages) in self._finder.tally_of(unread.where(is_of_it), self._by).items():
                for tally in (tallies[key] for key in (group, None) if key in tallies):
                    tally.add_unread(stratum, hits, passages)
        for passage in self._read_or_outside():
            group = self._finder.groups.group_of(self._by, passage.pk, passage.document)
            number = passage.number
            for tally in (tallies[key] for key in (group, None) if key in tallies):
                if number in prefix:
                    tally.add_read(frame.stratum(number), frame.hits(number), self._gold_hits.get(passage.pk, 0))
                elif passage.standing == Passage.Standing.GOLD and passage.pk not in self._in_own_queue:
                    tally.add_gold(self._gold_hits.get(passage.pk, 0))
                else:
                    tally.add_outside(self._present_hits.get(passage.pk, 0))
        return tallies

    def _unread(self) -> Found:
        """The counted ones with their hits as they were drawn, but for those of `Stratum.OTHER`, which are most."""
        frame = self._frame.without(self._prefix)
        numbers = frame.numbers(Stratum.LIKELY) + frame.numbers(Stratum.HITS)
        passages = Passage.objects.filter(corpus=self._selection.corpus, number__in=among(numbers))
        columns = columns_of(passages.values_list("pk", "document", "number"), 3)
        columns[2] = self._frame.hits_of(columns[2])
        return self._finder.links.counted_among(self._finder.groups.selected(Found.summed(columns)))

    def _read_or_outside(self) -> list[Counted]:
        """The counted passages that are read for the sample, or are not in its frame."""
        corpus, finder = self._selection.corpus, self._finder
        numbers = {*self._prefix, *self._frame.numbers_outside(corpus.last_number())}
        passages = []
        for few in batched(sorted(numbers), BATCH):
            rows = Passage.objects.numbered(corpus.pk, few).values_list(*Counted._fields)
            passages += [Counted(*row) for row in rows if finder.groups.is_selected(*row[:2])]
        counted = finder.links.counted([passage.pk for passage in passages])
        return [passage for passage in passages if passage.pk in counted]

    @cached_property
    def _gold_hits(self) -> dict[int, int]:
        gold = Finder(Selection(self._selection.corpus, tier=Tier.GOLD))
        query = replace(self._series.query, unknown_ids=())  # readers may have found none of a concept that is lost
        return {each.passage: each.hits for each in gold.passages(query)}

    @cached_property
    def _present_hits(self) -> dict[int, int]:
        return {each.passage: each.hits for each in self._finder.passages(self._series.query)}

    @cached_property
    def _in_own_queue(self) -> set[int]:
        """Gold passages whose labels the viewer may not see."""
        viewer = self._selection.viewer
        if viewer is None or not viewer.takes_passages:
            return set()
        return set(viewer.corpus.passages.gold().in_queue_of(viewer.user).values_list("pk", flat=True))

    def _sentences(self, corrected: Series) -> Iterator[str]:
        sample, total = self.progress.sample, self._tallies[None]
        rows = [row for row in corrected.rows if row.words]
        if corrected.total.corrected or any(row.corrected for row in rows):
            seed = "" if self.progress.seed is None else f", seed {self.progress.seed}"
            yield (
                f"Corrected from the readings of {total.read:,} passages of a stratified random sample "
                f"(drawn {sample.drawn_at:%Y-%m-%d}{seed}), by the difference estimator, with 95% intervals."
            )
        if not total.is_covered:
            unassisted = ", or are unassisted and not yet gold" if self.progress.is_blind else ""
            yield (
                f"The total is not corrected, nor is a group with such text: {total.outside:,} of these passages are "
                f"outside the text that the sample was drawn from{unassisted}."
            )
        elif not corrected.total.corrected:
            yield f"Not corrected: {total.read} sampled passages are in this text, and {FEWEST_IN_GROUP} are needed."
        elif total.outside:
            yield f"Passages outside the sampled text ({total.outside:,}) count as linked, and widen the interval."
        thin = sum(not row.corrected and self._tallies[row.group].is_covered for row in rows)
        if thin and corrected.total.corrected:
            yield f"Groups with fewer than {FEWEST_IN_GROUP} sampled passages ({thin:,}) are not corrected."
