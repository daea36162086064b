"""The ways to narrow a search, each with the hits that it would leave."""

from dataclasses import dataclass, replace

from annotator.counting.concept_ids import Diseases
from annotator.counting.details import ORDERED
from annotator.counting.finding import Finder, Name, Tally
from annotator.counting.parameters import behind
from annotator.counting.records import UNKNOWN, Extent, Query, Search

MOST_CHOICES = 30  # of a facet, besides the chosen ones
MOST_READ_FOR_NAMES = 10_000  # passages; the names of words in the text are in no index
LIKE_OTHERS = ("title", "pmc_id", "date")  # they would repeat the facets of documents and years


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
    note: str = ""  # why it has no choices


def facets(finder: Finder, search: Search, query: Query) -> list[Facet]:
    """For one query of the search. A facet that could narrow nothing is left out. Raises `InputError`."""
    words = Extent.total(finder.extents(query, "").values()).counted.words
    found = [_names(finder, search, query, words), _narrower(finder, search, query, words)]
    for by, label in finder.groups.groupings().items():
        if by not in LIKE_OTHERS or by in search.selection.facets:
            found.append(_grouping(finder, search, query, by, label))
    return [facet for facet in found if facet]


def _grouping(finder: Finder, search: Search, query: Query, by: str, label: str) -> Facet | None:
    """Its groups are counted as if none of them were chosen, so that another can be added."""
    selection = search.selection
    chosen = selection.facets.get(by, ())
    others = {key: groups for key, groups in selection.facets.items() if key != by}
    if chosen:
        finder = finder.within(replace(selection, facets=others))
    tallies = finder.tally(query, by)
    if not chosen and tallies.keys() <= {UNKNOWN}:
        return None
    extents = finder.extents(query, by)
    if not chosen and len(extents) < 2:
        return None

    def choice(group: str) -> Choice:
        kept = tuple(each for each in chosen if each != group) if group in chosen else (*chosen, group)
        narrowed = replace(selection, facets=others | ({by: kept} if kept else {}))
        hits, words = tallies.get(group, Tally()).hits, extents.get(group, Extent()).counted.words
        return Choice(finder.groups.label(by, group), hits, words, group in chosen, replace(search, selection=narrowed))

    by_hits = sorted(tallies.keys() - chosen, key=lambda group: (-tallies[group].hits, group))
    listed = [*chosen, *by_hits[:MOST_CHOICES]]
    if by in ORDERED:
        listed = finder.groups.in_order(by, listed)
    return Facet(by, label, list(map(choice, listed)), len(by_hits[MOST_CHOICES:]))


def _names(finder: Finder, search: Search, query: Query, words: int) -> Facet | None:
    unnamed = replace(query, name="", without_names=frozenset())
    if query == unnamed and query.phrases:
        if not query.concepts and len(query.phrases) == 1 and "*" not in query.phrases[0]:
            return None
        if len(finder.passages(query)) > MOST_READ_FOR_NAMES:
            note = f"Names are listed once the search is narrowed to {MOST_READ_FOR_NAMES:,} passages."
            return Facet("name", "Name", [], note=note)
    names = [each for each in finder.names(unnamed) if each.name]
    if query == unnamed and len(names) < 2:
        return None
    chosen = [each for each in names if each.name == query.name]
    if query.name and not chosen:
        chosen = [Name(query.name, query.name, 0)]
    others = [each for each in names if each.name != query.name]
    choices = [Choice(each.printed, each.hits, words, True, behind(search, unnamed)) for each in chosen]
    for name, printed, hits in others[:MOST_CHOICES]:
        choices.append(Choice(printed, hits, words, False, behind(search, replace(unnamed, name=name))))
    return Facet("name", "Name", choices, len(others[MOST_CHOICES:]))


def _narrower(finder: Finder, search: Search, query: Query, words: int) -> Facet | None:
    """Those directly below the disease, each with its own narrower ones, and the disease alone."""
    if not query.concept or query.is_alone:
        return None
    diseases = Diseases(search.selection.corpus)
    linked = {total.concept for total in finder.links.names(query.concepts)}
    below = [diseases.query(id_) for id_ in diseases.narrower(query.concept)]
    below = [each for each in below if not each.concepts.isdisjoint(linked)]
    if not below:
        return None
    choices = []
    for each in [diseases.query(query.concept, is_alone=True), *below]:
        narrowed = replace(each, beside=query.beside, name=query.name, without_names=query.without_names)
        if hits := finder.tally(narrowed, "").get(UNKNOWN, Tally()).hits:
            choices.append(Choice(each.title, hits, words, False, behind(replace(search, by_name=False), narrowed)))
    choices.sort(key=lambda choice: (-choice.hits, choice.label))
    return (
        Facet("narrower", "Narrower concept", choices[:MOST_CHOICES], len(choices[MOST_CHOICES:])) if choices else None
    )
