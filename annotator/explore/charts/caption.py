"""A figure's caption: all that a reader needs to judge the numbers, and to count them again."""

from annotator.counting.notes import notes
from annotator.counting.provenance import provenance
from annotator.counting.records import Counts, Measure, Series, Tier
from annotator.explore.charts.description import Chart, describe, printable
from annotator.explore.charts.measures import WORDINGS, number
from annotator.formats.report import counted

MOST_GROUPS_LISTED = 8  # whose words the caption gives one by one


def caption(counts: Counts) -> str:
    """One paragraph; empty if there is no chart."""
    chart = describe(counts)
    if chart is None:
        return ""
    sentences = [f"{chart.title}.", provenance(counts).sentence, _denominators(counts, chart), *chart.notes]
    if chart.has_corrected:
        plain = "Markers" if chart.time else "Bars"
        sentences.append(f"{plain} are uncorrected; a dash is the corrected value, and its pale band the 95% interval.")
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
    thing = chart.wording.denominator
    amount = counted(counts.denominator(series, series.total), thing)
    rows = [row for row in series.rows if counts.denominator(series, row)]
    if chart.time and 1 < len(rows) <= MOST_GROUPS_LISTED:
        amount += " (" + "; ".join(f"{row.label}: {counts.denominator(series, row):,}" for row in rows) + ")"
    elif chart.time and len(rows) > 1:
        sizes = [counts.denominator(series, row) for row in rows]
        amount += f" ({min(sizes):,} to {max(sizes):,} a point)"
    size = series.total.extent.counted
    return f"{amount} in {counted(size.passages, 'passage') if thing == 'word' else counted(size.words, 'word')}"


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
