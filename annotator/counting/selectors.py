"""Counting the documents that a command's selector names, which may be of several corpora."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.counting.details import grouping_key
from annotator.counting.finding import Finder, Tally, commonest_names
from annotator.counting.groups import in_order
from annotator.counting.link_index import preparing
from annotator.counting.names import split_by_name
from annotator.counting.parameters import check_text
from annotator.counting.queries import interpret
from annotator.counting.records import Counts, Extent, Measure, Query, Search, Selection, Series, Tier
from annotator.counting.series import check, count, rows_of, series_of, total_of
from annotator.models import Corpus, Document
from annotator.progress import Progress
from ontology.errors import InputError
from ontology.grouping import group_by_key


@dataclass(frozen=True, slots=True)
class Choices:
    """All of a search but its text and its queries, as someone typed it."""

    by: str = ""
    tier: Tier = Tier.CHECKED
    since: int | None = None
    until: int | None = None
    measure: Measure = Measure.PER_10K
    by_name: bool = False


def count_selected(selector: str, texts: Sequence[str], choices: Choices, progress: Progress) -> Counts:
    """With nothing hidden. Raises `InputError`, also for a disease if there are no links to count."""
    for text in (selector, choices.by, *texts):
        check_text(text)
    finders = [Finder(selection) for selection in _selections(selector, choices)]
    groupings = {key: label for finder in finders for key, label in finder.groups.groupings().items()}
    by = grouping_key(choices.by, groupings) if choices.by else ""
    searches = []
    for selection in (finder.selection for finder in finders):
        queries = tuple(interpret(text, selection.corpus) for text in texts)
        searches.append(Search(selection, queries, by, choices.measure, choices.by_name))
        if choices.tier != Tier.GOLD and any(query.needs_links for query in queries):
            preparing.wait_for(selection.corpus, progress)
    counts = _count_together(searches, finders) if finders[1:] else count(searches[0], finders[0])
    _require_links(counts)
    return counts


def _selections(selector: str, choices: Choices) -> list[Selection]:
    documents = Document.objects.selected(selector)
    by_corpus = group_by_key(documents.values_list("corpus", "pk"))
    selections = []
    for corpus in Corpus.objects.filter(pk__in=by_corpus).order_by("name"):
        selection = Selection(corpus, None, choices.tier, choices.since, choices.until)
        if len(by_corpus) > 1 or len(by_corpus[corpus.pk]) < corpus.documents.visible().count():
            selection = replace(selection, documents=frozenset(by_corpus[corpus.pk]), prefix=selector)
        selections.append(selection)
    return selections


def _require_links(counts: Counts) -> None:
    linked = next((series for series in counts.series if series.tier != Tier.TEXT), None)
    if linked is None or not linked.total.extent.uncovered.passages or linked.total.extent.counted.passages:
        return
    advice = "Words, such as a disease's name, can be counted as they are."
    if linked.tier == Tier.GOLD:
        raise InputError(f"None of this text is gold yet, so {linked.query.title} can't be counted there. {advice}")
    if not counts.runs:
        raise InputError(
            f"No run has covered this text, so {linked.query.title} can't be counted. Make one with prelink, or show "
            f"another system's on the Runs page. {advice}"
        )


def _count_together(searches: Sequence[Search], finders: Sequence[Finder]) -> Counts:
    """The sums of each corpus's own counts. A sample corrects one corpus, so these are not corrected."""
    first, corpora = searches[0], [search.selection.corpus for search in searches]
    check(first)
    if category := next((query for search in searches for query in search.queries if _has_category(query)), None):
        names = ", ".join(f"“{corpus}”" for corpus in corpora)
        raise InputError(f"{category.title} is a category of one corpus, and these documents are of {names}; name one.")
    queries = [search.queries for search in searches]
    if first.by_name:
        asked = [(finder, own[0]) for finder, own in zip(finders, queries, strict=True)]
        forms = sum((finder.forms(query) for finder, query in asked), Counter())
        by_year = sum((finder.names_by_group(query, "year") for finder, query in asked), Counter())
        queries = [split_by_name(query, commonest_names(forms), by_year) for _, query in asked]
    parts = [series_of(finder, own, first.by) for finder, own in zip(finders, queries, strict=True)]
    series = [_added(each, corpora, first.by) for each in zip(*parts, strict=True)]
    needs_links = any(query.needs_links for query in first.queries)
    runs = tuple(run for finder in finders if needs_links for run in finder.indexes.runs())
    documents = frozenset(pk for search in searches for pk in search.selection.documents or ())
    search = replace(first, selection=replace(first.selection, documents=documents))
    return Counts(search, series, runs, other_corpora=tuple(corpora[1:]))


def _has_category(query: Query) -> bool:
    return query.kind == "category" or any(map(_has_category, query.beside))


def _added(parts: Sequence[Series], corpora: Sequence[Corpus], by: str) -> Series:
    """Documents of one name in two corpora stay two, each with its corpus's name."""
    uses = Counter(row.group for part in parts for row in part.rows)
    rows_by_group = defaultdict(list)
    for corpus, part in zip(corpora, parts, strict=True):
        for row in part.rows:
            is_ambiguous = by == "document" and uses[row.group] > 1
            rows_by_group[f"{row.group} ({corpus})" if is_ambiguous else row.group].append(row)
    sums = {group: total_of(rows) for group, rows in rows_by_group.items()}
    tallies = {group: Tally(row.hits, row.passages) for group, row in sums.items()}
    rows = rows_of(by, in_order(by, sums), tallies, {group: row.extent for group, row in sums.items()})
    return replace(parts[0], rows=rows, total=total_of(rows), undated=Extent.total([part.undated for part in parts]))
