"""Where a query's hits are, from the words and the links together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotator.counting.arrays import Found, as_array, as_extent
from annotator.counting.details import BATCH
from annotator.counting.groups import Groups
from annotator.counting.hits import hits_of
from annotator.counting.indexes import Answers, Indexes
from annotator.counting.printed_forms import usual_form
from annotator.counting.records import Extent, Hit, Query, Selection
from annotator.counting.words import passage_text_extents
from annotator.models import Passage
from ontology.errors import InputError
from ontology.grouping import batched, group_by_key


class Tally(NamedTuple):
    hits: int = 0
    passages: int = 0  # with a hit


class Name(NamedTuple):
    name: str
    printed: str  # its usual form
    hits: int


def commonest_names(forms: Mapping[tuple[str, str], int]) -> list[Name]:
    """From the hits of each name and printed form."""
    names = []
    for name, counted in group_by_key((name, (form, hits)) for (name, form), hits in forms.items()).items():
        names.append(Name(name, usual_form(dict(counted)), sum(hits for _, hits in counted)))
    return sorted(names, key=lambda each: (-each.hits, each.name))


class Finder:
    """One request's view of a selection. It records no help.

    It remembers its answers, so a caller must not change them.
    """

    def __init__(self, selection: Selection, indexes: Indexes | None = None) -> None:
        self.selection = selection
        self.indexes = indexes or Indexes(selection)
        self.links = self.indexes.links
        self.groups = Groups(selection, self.indexes.details)
        self._undated = self.groups.undated()
        self._answers = Answers()
        self._hits_read: dict[Query, dict[int, list[Hit]]] = defaultdict(dict)

    def within(self, selection: Selection) -> "Finder":
        """For other years or facets of the same corpus, viewer and tier. What has been read is not read again."""
        finder = Finder(selection, self.indexes)
        finder._hits_read = self._hits_read
        return finder

    def passages(self, query: Query) -> Found:
        """Those of the selection that have hits."""
        self._check_ids(query)
        return self._answers.of(self._find_passages, query)

    def hits_in(self, query: Query, texts: Mapping[int, str]) -> dict[int, list[Hit]]:
        """For passages that `passages` gave, as their texts by id: as many hits as it said, in the text's order."""
        return {pk: query.named(hits) for pk, hits in self._under_any_name(query, texts).items()}

    def tally(self, query: Query, by: str) -> dict[str, Tally]:
        """For each group that has hits."""
        return self.tally_of(self.passages(query), by)

    def tally_of(self, found: Found, by: str) -> dict[str, Tally]:
        """The same for any selected passages."""
        details = self.groups.details
        if not details.may_differ_within_documents(by):
            sums = details.sum_by_group(by, found.documents, np.vstack([found.hits, np.ones_like(found.hits)]))
            return {group: Tally(*amounts) for group, amounts in sums.items()}
        groups, own = details.of_documents(by), details.of_these_passages(by, found.passages.tolist())
        by_group = group_by_key((own.get(passage) or groups.get(document), hits) for passage, document, hits in found)
        return {group: Tally(sum(hits), len(hits)) for group, hits in by_group.items() if group is not None}

    def names(self, query: Query) -> list[Name]:
        """Those of its hits in the selection, the commonest first."""
        return commonest_names(self.forms(query))

    def forms(self, query: Query) -> Counter[tuple[str, str]]:
        """Its hits in the selection, by name and printed form."""
        found = self.passages(query)
        if query.phrases or query.without_phrases:
            read = self._read(query, found.passages.tolist()).values()
            printed = Counter((hit.name, hit.text) for hits in read for hit in hits)
        else:
            printed = self.links.mentions_in(query.wanted_concepts, found).by_form()
        forms: Counter[tuple[str, str]] = Counter()
        for (name, text), hits in printed.items():
            if query.has_name(name):
                forms[name, " ".join(text.split())] += hits
        return forms

    def names_by_group(self, query: Query, by: str) -> Counter[tuple[str, str]]:
        """Its hits in the selection, by name and group."""
        found, groups = self.passages(query), self.groups
        if query.phrases or query.without_phrases or groups.details.may_differ_within_documents(by):
            read = self._read(query, found.passages.tolist())
            return Counter(
                (hit.name, groups.group_of(by, pk, document))
                for pk, document, _ in found
                for hit in query.named(read.get(pk, []))
            )
        names, (_, documents, name_places) = self.links.mentions_in(query.wanted_concepts, found)
        labels, group_places = groups.details.group_places(by, documents)
        pairs, counts = np.unique(name_places * len(labels) + group_places, return_counts=True)
        by_group: Counter[tuple[str, str]] = Counter()
        for pair, hits in zip(pairs.tolist(), counts.tolist(), strict=True):
            name_place, group_place = divmod(pair, len(labels))
            if query.has_name(name := names[name_place][0]):
                by_group[name, labels[group_place]] += hits
        return by_group

    def extents(self, query: Query, by: str) -> dict[str, Extent]:
        """The selection's text, by group."""
        return self._answers.of(self._sum_extents, self.groups, query.needs_links, by)

    def undated(self, query: Query) -> Extent:
        """The undated text that the selection has, or would have but for its years."""
        return Extent.total(self._answers.of(self._sum_extents, self._undated, query.needs_links, "").values())

    def _check_ids(self, query: Query) -> None:
        """Raises `InputError` for an id that neither the release nor any link that the viewer may count has."""
        for other in query.beside:
            self._check_ids(other)
        for concept_id in query.unknown_ids:
            if not self.links.names([concept_id]):
                raise InputError(
                    f"The ontology has no concept {concept_id}, and no {self.selection.tier} link that you can count "
                    "has that id. To find it as words, put it in quotes."
                )

    def _find_passages(self, query: Query) -> Found:
        linked = self._narrowed(query, self.indexes.link_hits(query.wanted_concepts, query.name, query.without_names))
        worded = self._narrowed(query, self.indexes.word_hits(query.phrases))
        if worded and query.needs_links:
            worded = self.links.counted_among(worded)
        found, doubtful = linked + worded, self._doubtful(query, linked, worded)
        if not doubtful:
            return found
        hits = self._read(query, doubtful.passages.tolist())
        read = Found.of([(pk, document, len(query.named(hits.get(pk, [])))) for pk, document, _ in doubtful])
        return found.without(doubtful) + read.where(read.hits > 0)

    def _narrowed(self, query: Query, found: Found) -> Found:
        found = self.groups.selected(found)
        for other in query.beside if found else ():
            found = found.within(self.passages(other))
        return found

    def _doubtful(self, query: Query, linked: Found, worded: Found) -> Found:
        """The passages in which the indexes' counts may not be the query's, so that they must be read."""
        doubtful = worded if query.name or query.without_names else worded.within(linked)
        if worded and query.without_concepts:
            doubtful += worded.within(self.indexes.link_hits(query.without_concepts))
        if query.without_phrases:
            doubtful += (linked + worded).within(self.indexes.word_hits(query.without_phrases))
        return doubtful

    def _read(self, query: Query, passages: Collection[int]) -> dict[int, list[Hit]]:
        """Their hits under any name. Each passage is read once for all of a query's names."""
        known = self._hits_read[replace(query, title="", name="", without_names=frozenset(), beside=())]
        for ids in batched(sorted(pk for pk in passages if pk not in known), BATCH):
            if query.phrases or query.without_phrases:
                texts = dict(Passage.objects.filter(pk__in=ids).values_list("pk", "text"))
            else:
                texts = dict.fromkeys(ids, "")
            known.update(self._under_any_name(query, texts))
        return {pk: known[pk] for pk in passages if pk in known}

    def _under_any_name(self, query: Query, texts: Mapping[int, str]) -> dict[int, list[Hit]]:
        links = self.links.in_passages(list(texts)) if query.concepts or query.without_concepts else {}
        return {pk: hits_of(query, pk, text, links.get(pk, ())) for pk, text in texts.items()}

    def _sum_extents(self, groups: Groups, needs_links: bool, by: str) -> dict[str, Extent]:
        details, documents = groups.details, groups.documents
        parted = documents & set().union(*map(details.documents_parted, (by, *groups.passage_facets)))
        extents = self.indexes.extents(needs_links)
        is_whole = groups.has_documents(extents.documents) & ~np.isin(extents.documents, as_array(parted))
        if groups.passage_facets:
            is_whole &= np.array([groups.is_selected(0, document) for document in extents], bool)
        sums = details.sum_by_group(by, extents.documents[is_whole], extents.amounts[:, is_whole])
        pairs = [(group, as_extent(amounts)) for group, amounts in sums.items()]
        for ids in batched(sorted(parted), BATCH):
            own = self.links.passage_extents(ids) if needs_links else passage_text_extents(self.selection.corpus, ids)
            for pk, document in Passage.objects.filter(document__in=ids).values_list("pk", "document"):
                if pk in own and groups.is_selected(pk, document):
                    pairs.append((groups.group_of(by, pk, document), own[pk]))
        return {group: Extent.total(parts) for group, parts in group_by_key(pairs).items()}
