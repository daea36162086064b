"""What each entry of a category adds or takes away in a corpus, as far as one member may see its links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.counting.categories.concepts import EntryConcepts
from annotator.counting.categories.queries import entries_query
from annotator.counting.finding import Finder, Name
from annotator.counting.notes import notes
from annotator.counting.records import Query, Search, Selection, Series
from annotator.counting.series import count
from annotator.models import Membership
from annotator.models.categories import Entry

NAMES_SHOWN = 200
FIRST_NAMES = 24  # the rest are folded away


@dataclass(frozen=True, slots=True)
class Contributions:
    whole: Series
    hits: dict[Entry, int]  # that an included entry finds, or that there would be more of without an excluded one
    names: list[Name]
    notes: list[str]  # on the text that is left out

    @property
    def first_names(self) -> list[Name]:
        return self.names[:FIRST_NAMES]

    @property
    def further_names(self) -> list[Name]:
        return self.names[FIRST_NAMES:NAMES_SHOWN]

    @property
    def names_not_shown(self) -> int:
        return len(self.names[NAMES_SHOWN:])


def contributions(entries: Sequence[Entry], member: Membership) -> Contributions:
    """In the checked tier. Two entries may find the same hit. Raises `InputError`."""
    corpus, selection = member.corpus, Selection(member.corpus, member)
    finder, concepts = Finder(selection), EntryConcepts(entries, corpus)
    query = entries_query(entries, concepts)
    counts = count(Search(selection, (query,)), finder)

    def hits_of(part: Query) -> int:
        """In the text that the whole is counted in."""
        if query.needs_links and not part.needs_links:
            found = {each.passage: each.hits for each in finder.passages(part)}
            return sum(found[pk] for pk in finder.links.counted(list(found)))
        return sum(tally.hits for tally in finder.tally(part, "").values())

    hits = {}
    for entry in entries:
        if entry.excluded:
            others = [other for other in entries if other != entry]
            more = hits_of(entries_query(others, EntryConcepts(others, corpus) if entry.concept else concepts))
            hits[entry] = max(more - counts.series[0].total.hits, 0)
        elif entry.concept:
            hits[entry] = hits_of(replace(query, concepts=concepts.included_by(entry), phrases=()))
        else:
            hits[entry] = hits_of(replace(query, concepts=frozenset(), phrases=(entry.term,)))
    return Contributions(counts.series[0], hits, finder.names(query), notes(counts))
