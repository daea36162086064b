"""What the Explore page says of samples, under its chart. A template loads it as `count_samples`."""

from dataclasses import replace
from typing import Any, NamedTuple

from django import template

from annotator.counting.parameters import parameters_of
from annotator.counting.records import Counts, Search, Series
from annotator.counting.samples import drawing
from annotator.counting.samples.progress import SampleProgress, progress_of
from annotator.formats.annotations.count_samples import LARGEST_SIZE

register = template.Library()


class PanelRow(NamedTuple):
    position: int  # of its query in the search
    series: Series
    samples: list[SampleProgress]  # that are still to be read
    can_draw: bool
    has_sample: bool


@register.simple_tag
def sample_panel(counts: Counts) -> dict[str, Any]:
    search, rows = counts.search, []
    corpus, viewer = search.selection.corpus, search.selection.viewer
    for position, series in enumerate(counts.series[:1] if search.by_name else counts.series):
        query = series.query
        may_draw = bool(viewer and viewer.curates) and not drawing.why_no_sample(query, search.selection.tier)
        samples = []
        if may_draw and series.correction:
            definition = drawing.definition_of(query, corpus)
            alike = (each for each in drawing.samples_for(query, corpus) if each.definition == definition)
            samples = [progress_of(each, viewer) for each in alike]
        can_draw = may_draw and bool(series.total.words)
        if can_draw or series.correction:
            unfinished = [each for each in samples if not each.is_finished]
            rows.append(PanelRow(position, series, unfinished, can_draw, bool(samples)))
    whole = _whole(search) if viewer and viewer.curates else None
    return {
        "rows": [] if whole else rows,
        "whole": whole,
        "parameters": parameters_of(search).urlencode(),
        "size": drawing.DEFAULT_SIZE,
        "fewest": drawing.FEWEST_READ,
        "most": LARGEST_SIZE,
    }


def _whole(search: Search) -> Search | None:
    """For a view of some names or some company, the search that a sample could correct."""
    queries = tuple(
        replace(query, name="", without_names=frozenset(), beside=query.beside[: query.typed_beside])
        for query in search.queries
    )
    whole = replace(search, queries=queries, by_name=False, shown_names=())
    if whole == search or all(drawing.why_no_sample(query, search.selection.tier) for query in queries):
        return None
    return whole
