"""What every page, figure, file and answer must say of the text that a count leaves out."""

from annotator.counting.groups import ORDERED
from annotator.counting.records import Counts, Extent, Query, Selection, Series, Size, Tier
from annotator.formats.report import counted
from annotator.models import Corpus
from ontology.grouping import group_by_key

LEAST_SHARE = 0.1  # per cent: what one decimal can show


def notes(counts: Counts, with_corrections: bool = True) -> list[str]:
    """Whole sentences; none if all of the selection's text is counted, dated and uncorrected."""
    if not counts.series:
        return []
    selection, sentences = counts.search.selection, []
    if not counts.series[0].total.extent.whole.passages:
        sentences.append("There is no text to count in this selection.")
    if not counts.is_complete:
        sentences.append("A run or an import is still adding text, which counts as not covered until it is stored.")
    # All series that rest on links have the same text, and so have all that do not.
    if linked := next((series for series in counts.series if series.tier != Tier.TEXT), None):
        sentences += _hidden(selection, linked.total.extent) + _uncovered(selection, linked.total.extent)
        is_mixed = any(series.tier == Tier.TEXT for series in counts.series)
        if sentences and is_mixed:
            sentences.append("Words alone are counted in all of the text, so their denominators are larger.")
    sentences += _undated(counts, counts.series[0])
    sentences += _corrections(counts) if with_corrections else []
    sentences += [notice for query in counts.search.queries for notice in _notices(query)]
    return list(dict.fromkeys(sentences))


def _corrections(counts: Counts) -> list[str]:
    """Each says which series it is of, if there are several."""
    titles = group_by_key((series.correction, series.query.title) for series in counts.series if series.correction)
    if len(counts.series) == 1:
        return list(titles)
    return [f"For {' and '.join(named)}: {correction}" for correction, named in titles.items()]


def _notices(query: Query) -> list[str]:
    return [*query.notices, *(notice for other in query.beside for notice in _notices(other))]


def _hidden(selection: Selection, extent: Extent) -> list[str]:
    viewer = selection.viewer
    if viewer is None or not extent.hidden.passages:
        return []
    left_out = f"To keep readings independent, this count leaves out {_amount(extent.hidden, extent.whole)}"
    is_helped = viewer.reviews or selection.corpus.suggestions != Corpus.Suggestions.NEVER
    if selection.tier != Tier.GOLD and is_helped:
        return [
            f"{left_out}, from the random share that is read without help.",
            "That text is in neither the hits nor the denominators, so hits are fewer than the corpus's, "
            "and a rate is an estimate of the corpus's.",
        ]
    if viewer.curates:
        why = "which the person who counted may still be given to read"
    elif selection.tier == Tier.GOLD:
        why = "since only curators see gold"
    else:
        why = "since this corpus shows annotators no suggestions"
    return [
        f"{left_out}, {why}.",
        "That text is in neither the hits nor the denominators, and is no random share of the corpus.",
    ]


def _uncovered(selection: Selection, extent: Extent) -> list[str]:
    if not extent.uncovered.passages:
        return []
    is_all, amount = extent.uncovered.passages == extent.whole.passages, _amount(extent.uncovered, extent.whole)
    if selection.tier == Tier.GOLD:
        if is_all:
            return ["None of this text is gold yet, so no disease can be counted in that tier."]
        return [f"There is no gold for {amount}; that text is in no denominator."]
    if is_all:
        return ["No run has covered this text yet, so no disease can be counted in it."]
    return [f"No run has covered {amount}; that text is in no denominator."]


def _undated(counts: Counts, series: Series) -> list[str]:
    undated, search = series.undated.whole, counts.search
    if not undated.passages:
        return []
    if search.selection.drops_undated:
        return [f"The choice of years leaves out the undated text: {_amount(undated)}."]
    where = "is in the totals, but in no year" if search.by in ORDERED else "is counted with the rest"
    return [f"The undated text {where}: {_amount(undated, series.total.extent.whole)}."]


def _amount(part: Size, whole: Size | None = None) -> str:
    words = counted(part.words, "word")
    if whole is None or not whole.words:
        return f"{counted(part.passages, 'passage')} ({words})"
    return f"{counted(part.passages, 'passage')} ({words}, {_per_cent(100 * part.words / whole.words)} of the text)"


def _per_cent(share: float) -> str:
    """Never rounded to nothing, or to all."""
    if 0 < share < LEAST_SHARE:
        return f"under {LEAST_SHARE}%"
    if 100 - LEAST_SHARE < share < 100:
        return f"over {100 - LEAST_SHARE}%"
    return f"{round(share, 1):g}%"
