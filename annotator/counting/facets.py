"""The ways to narrow a search, each with the hits that it would leave."""

from collections import Counter
from dataclasses import dataclass, replace

from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.line_order import texts_of
from annotator.counting.records import Query, Row, Search
from annotator.counting.series import count

MOST_CHOICES = 30  # of a facet, besides the chosen ones
MOST_NARROWER = 12  # each takes a search


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    hits: int
    words: int  # the denominator
    is_chosen: bool
    search: Search  # with this chosen or, if it is chosen, without it

    @property
    def per_10k(self) -> float | None:
        return 10_000 * self.hits / self.words if self.words else None


@dataclass(frozen=True, slots=True)
class Facet:
    key: str  # "name", "narrower", or a grouping's
    label: str
    choices: list[Choice]
    unlisted: int = 0  # further choices, with fewer hits


def facets(finder: Finder, search: Search, query: Query) -> list[Facet]:
    """For one query of the search. A facet that could narrow nothing is left out. Raises `InputError`."""
    words = sum(extent.counted.words for extent in finder.extents(query, "").values())
    found = [_names(finder, search, query, words), _narrower(finder, search, query, words)]
    found += [_grouping(finder, search, query, by, label) for by, label in finder.groups.groupings().items()]
    return [facet for facet in found if facet]


def _grouping(finder: Finder, search: Search, query: Query, by: str, label: str) -> Facet | None:
    """Its groups are counted as if none of them were chosen, so that another can be added."""
    selection = search.selection
    chosen = selection.facets.get(by, ())
    others = {key: groups for key, groups in selection.facets.items() if key != by}
    if chosen:
        finder = Finder(replace(selection, facets=others))
    rows = count(Search(finder.selection, (query,), by), finder).series[0].rows
    if not chosen and (len(rows) < 2 or not any(row.hits for row in rows)):
        return None

    def choice(row: Row) -> Choice:
        kept = tuple(group for group in chosen if group != row.group) if row.group in chosen else (*chosen, row.group)
        narrowed = replace(selection, facets=others | ({by: kept} if kept else {}))
        return Choice(row.label, row.hits, row.words, row.group in chosen, replace(search, selection=narrowed))

    rows = [row for row in rows if row.hits or row.group in chosen]
    by_hits = sorted(rows, key=lambda row: (row.group not in chosen, -row.hits))
    listed = by_hits[: len(chosen) + MOST_CHOICES]
    return Facet(by, label, [choice(row) for row in listed], len(rows) - len(listed))


def _names(finder: Finder, search: Search, query: Query, words: int) -> Facet | None:
    unnamed = replace(query, name="")
    texts = texts_of([each.passage for each in finder.passages(unnamed)])
    hits = [hit for each in finder.hits_in(unnamed, texts).values() for hit in each]
    printed = {hit.name: hit.text for hit in hits}
    choices = [
        Choice(
            printed[name],
            total,
            words,
            name == query.name,
            _only(search, replace(query, name="" if name == query.name else name)),
        )
        for name, total in Counter(hit.name for hit in hits).most_common()
    ]
    return Facet("name", "Name", choices[:MOST_CHOICES], len(choices[MOST_CHOICES:])) if len(choices) > 1 else None


def _narrower(finder: Finder, search: Search, query: Query, words: int) -> Facet | None:
    if not query.concept or query.is_alone:
        return None
    diseases = Diseases(search.selection.corpus)
    linked: Counter[str] = Counter()
    for total in finder.links.names(query.concepts):
        linked[total.concept] += total.hits
    below = [diseases.query(id_) for id_ in diseases.narrower(query.concept)]
    sizes = {each: sum(linked[id_] for id_ in each.concepts & linked.keys()) for each in below}
    below = sorted((each for each in below if sizes[each]), key=lambda each: -sizes[each])
    if not below:
        return None
    choices = []
    for each in [diseases.query(query.concept, is_alone=True), *below[:MOST_NARROWER]]:
        narrowed = replace(each, beside=query.beside, name=query.name)
        if hits := sum(found.hits for found in finder.passages(narrowed)):
            choices.append(Choice(each.title, hits, words, False, _only(search, narrowed)))
    choices.sort(key=lambda choice: -choice.hits)
    return Facet("narrower", "Narrower concept", choices, len(below[MOST_NARROWER:])) if choices else None


def _only(search: Search, query: Query) -> Search:
    return replace(search, queries=(query,), by_name=search.by_name and not query.name)
