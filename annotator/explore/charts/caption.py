"""A figure's caption: all that a reader needs to judge the numbers, and to count them again."""

from annotator.counting.notes import notes
from annotator.counting.provenance import provenance
from annotator.counting.records import UNKNOWN, Counts, Measure, Series, Tier
from annotator.explore.charts.description import Chart, describe, printable
from annotator.explore.charts.measures import WORDINGS, number
from annotator.formats.report import counted

MOST_GROUPS_LISTED = 8  # whose words the caption gives one by one
LONGEST_PROVENANCE = 6000  # characters: a page of small print


def caption(counts: Counts) -> str:
    """One paragraph; empty if there is no chart."""
    chart = describe(counts)
    if chart is None:
        return ""
    what_was_counted = printable(provenance(counts).sentence, LONGEST_PROVENANCE)
    sentences = [f"{chart.title}.", what_was_counted, _denominators(counts, chart)]
    if chart.has_corrected:
        plain = "Markers" if chart.time else "Bars"
        sentences.append(f"{plain} are uncorrected; a dash is the corrected value, and its pale band the 95% interval.")
    sentences += chart.notes
    sentences += [_corrected_total(counts, series) for series in counts.series]
    return printable(" ".join([*sentences, *notes(counts)]))


def _denominators(counts: Counts, chart: Chart) -> str:
    measure, by_tier = counts.search.measure, {series.tier: series for series in counts.series}
    if len(chart.strips) == 1:
        amounts = [_amount(counts, counts.series[0], chart)]
    else:
        amounts = [
            f"for {'text' if tier == Tier.TEXT else f'{tier} links'}, {_amount(counts, series, chart)}"
            for tier, series in by_tier.items()
        ]
    return f"{'Text counted' if measure == Measure.HITS else 'Denominator'}: {'; '.join(amounts)}."


def _amount(counts: Counts, series: Series, chart: Chart) -> str:
    thing, size = chart.wording.denominator, series.total.extent.counted
    whole = counted(counts.denominator(series, series.total), thing)
    amount = f"{whole} in {counted(size.passages, 'passage') if thing == 'word' else counted(size.words, 'word')}"
    parts = [(row, part) for row in series.rows if (part := counts.denominator(series, row))] if chart.time else []
    if len(parts) <= 1:
        return amount
    if len(parts) > MOST_GROUPS_LISTED:
        sizes = [part for _, part in parts]
        return f"{amount} ({min(sizes):,} to {max(sizes):,} {thing}s a point)"
    within = "in the" if counts.search.by == "decade" else "in"
    listed = (f"{part:,} {within} {row.label}" if row.group != UNKNOWN else f"{part:,} undated" for row, part in parts)
    return f"{amount} ({thing}s: {'; '.join(listed)})"


def _corrected_total(counts: Counts, series: Series) -> str:
    estimate, words = series.total.corrected, series.total.words
    if estimate is None or not words:
        return ""
    is_count = counts.search.measure == Measure.HITS
    scale, wording = (1, WORDINGS[Measure.HITS]) if is_count else (10_000 / words, WORDINGS[Measure.PER_10K])
    found, value, low, high = (
        number(max(hits, 0) * scale) for hits in (series.total.hits, estimate.hits, estimate.low, estimate.high)
    )
    return (
        f"Over all this text, {series.query.title} has {found}{wording.after_value} uncorrected, "
        f"and {value} corrected (95% interval {low} to {high})."
    )
