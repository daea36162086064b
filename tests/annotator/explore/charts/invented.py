"""Counts that are written down, with no text behind them."""

from functools import reduce

from annotator.counting.groups import group_label
from annotator.counting.records import (
    Counts,
    Estimate,
    Extent,
    Measure,
    Query,
    Row,
    Search,
    Selection,
    Series,
    Size,
    Tier,
)
from annotator.models import Corpus


def series(title, groups, by="year", tier=Tier.TEXT):
    """`groups` gives for each its hits, its words, and perhaps the corrected hits with the ends of their interval."""
    rows = []
    for group, (hits, words, *corrected) in groups.items():
        extent = Extent(Size(-(-words // 100), words, words // 50))
        estimate = Estimate(*corrected) if corrected else None
        rows.append(Row(str(group), group_label(by, str(group)), hits, min(hits, words // 200), extent, estimate))
    extent = reduce(Extent.plus, (row.extent for row in rows), Extent())
    total = Row("", "All", sum(row.hits for row in rows), sum(row.passages for row in rows), extent)
    concepts = frozenset() if tier == Tier.TEXT else frozenset({"DOID:399"})
    return Series(Query(title, title, "words", concepts, (title,)), tier, rows, total)


def counts(*all_series, by="year", measure=Measure.PER_10K, corpus=None):
    selection = Selection(corpus or Corpus(pk=1, name="Period"))
    return Counts(Search(selection, tuple(each.query for each in all_series), by, measure), list(all_series))


def one(groups, by="year", **options):
    return counts(series("fever", groups, by), by=by, **options)
