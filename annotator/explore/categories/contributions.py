"""What each entry of a category adds or takes away in a corpus, as far as one member may see its links."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from annotator.counting.categories.concepts import EntryConcepts
from annotator.counting.categories.queries import entries_query
from annotator.counting.finding import Finder, commonest_names
from annotator.counting.notes import notes
from annotator.counting.queries import words_query
from annotator.counting.records import Query, Search, Selection, Series
from annotator.counting.series import count
from annotator.models import Membership, Passage
from annotator.models.categories import Entry
from ontology.grouping import batched, group_by_key

BATCH = 500
NAMES_SHOWN = 200
FIRST_NAMES = 24  # the rest are folded away


class CaughtName(NamedTuple):
    name: str
    printed: str
    hits: int
    forms: str  # all that are printed, a line each: a name has its plural too, which a term has not


@dataclass(frozen=True, slots=True)
class Contributions:
    whole: Series
    hits: dict[Entry, int]  # that an included entry finds, or that an excluded one takes out
    names: list[CaughtName]
    notes: list[str]  # on the text that is left out

    @property
    def first_names(self) -> list[CaughtName]:
        return self.names[:FIRST_NAMES]

    @property
    def further_names(self) -> list[CaughtName]:
        return self.names[FIRST_NAMES:NAMES_SHOWN]

    @property
    def names_not_shown(self) -> int:
        return len(self.names[NAMES_SHOWN:])


def contributions(entries: Sequence[Entry], member: Membership) -> Contributions:
    """In the checked tier. Two entries may find, or take out, the same hit. Raises `InputError`."""
    selection = Selection(member.corpus, member)
    counter = _EntryCounter(entries, Finder(selection))
    counts = count(Search(selection, (counter.query,)), counter.finder)
    hits = {entry: counter.hits_of(entry) for entry in entries}
    return Contributions(counts.series[0], hits, _names(counter.finder.forms(counter.query)), notes(counts))


def _names(forms: Counter[tuple[str, str]]) -> list[CaughtName]:
    by_name = group_by_key(pair for pair, _ in forms.most_common())
    return [
        CaughtName(each.name, each.printed, each.hits, "\n".join(by_name[each.name])) for each in commonest_names(forms)
    ]


class _EntryCounter:
    """An exclusion is counted as if no other term were excluded, so that its cost does not grow with their number."""

    def __init__(self, entries: Sequence[Entry], finder: Finder) -> None:
        self.finder, self._corpus = finder, finder.selection.corpus
        self._concepts = EntryConcepts(entries, self._corpus)
        self._entries = [entry for entry in entries if not (entry.excluded and entry.term)]
        self.query = entries_query(entries, self._concepts)
        self._unfiltered = replace(self.query, without_phrases=())  # before any term is excluded

    def hits_of(self, entry: Entry) -> int:
        if entry.excluded:
            return max(self._taken_by_concept(entry) if entry.concept else self._taken_by_term(entry.term), 0)
        if entry.concept:
            return self._total(replace(self.query, concepts=self._concepts.included_by(entry), phrases=()))
        return self._total(replace(self.query, concepts=frozenset(), phrases=(entry.term,)))

    def _taken_by_concept(self, entry: Entry) -> int:
        others = [other for other in self._entries if other != entry]
        without_entry = entries_query(others, EntryConcepts(others, self._corpus))
        return self._total(without_entry) - self._total(self._unfiltered)

    def _taken_by_term(self, term: str) -> int:
        """Only the passages that hold both the term and a hit are read."""
        with_term = (each.passage for each in self.finder.passages(words_query(term)))
        query, taken = replace(self.query, without_phrases=(term,)), 0
        for ids in batched((pk for pk in with_term if pk in self._hits_by_passage), BATCH):
            texts = dict(Passage.objects.filter(pk__in=ids).values_list("pk", "text"))
            taken += sum(
                self._hits_by_passage[pk] - len(hits) for pk, hits in self.finder.hits_in(query, texts).items()
            )
        return taken

    @cached_property
    def _hits_by_passage(self) -> dict[int, int]:
        return {each.passage: each.hits for each in self.finder.passages(self._unfiltered)}

    def _total(self, part: Query) -> int:
        """In the text that the whole is counted in."""
        if self.query.needs_links and not part.needs_links:
            found = {each.passage: each.hits for each in self.finder.passages(part)}
            return sum(found[pk] for pk in self.finder.links.counted(list(found)))
        return sum(tally.hits for tally in self.finder.tally(part, "").values())
