"""Where a query's hits are, from the words and the links together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from annotator.counting.details import BATCH
from annotator.counting.groups import Groups
from annotator.counting.hits import hits_of
from annotator.counting.indexes import Answers, Indexes
from annotator.counting.printed_forms import usual_form
from annotator.counting.records import Extent, Hit, PassageHits, Query, Selection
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

    def passages(self, query: Query) -> list[PassageHits]:
        """Those of the selection that have hits, in no order."""
        self._check_ids(query)
        return self._answers.of(self._find_passages, query)

    def hits_in(self, query: Query, texts: Mapping[int, str]) -> dict[int, list[Hit]]:
        """For passages that `passages` gave, as their texts by id: as many hits as it said, in the text's order."""
        return {pk: query.named(hits) for pk, hits in self._under_any_name(query, texts).items()}

    def tally(self, query: Query, by: str) -> dict[str, Tally]:
        """For each group that has hits."""
        self._check_ids(query)
        details = self.groups.details
        groups = details.of_documents(by)
        if details.may_differ_within_documents(by):
            found = self.passages(query)
            own = details.of_these_passages(by, [each.passage for each in found])
            rows: Iterable[tuple[str | None, int, int]] = (
                (own.get(passage) or groups.get(document), count, 1) for passage, document, count in found
            )
        else:
            by_document = self._answers.of(self._tally_documents, query)
            rows = ((groups.get(document), count, number) for document, count, number in by_document)
        hits: dict[str, int] = defaultdict(int)
        passages: dict[str, int] = defaultdict(int)
        for group, hit_count, passage_count in rows:
            if group is not None:
                hits[group] += hit_count
                passages[group] += passage_count
        return dict(zip(hits, map(Tally, hits.values(), passages.values()), strict=True))

    def names(self, query: Query) -> list[Name]:
        """Those of its hits in the selection, the commonest first."""
        return commonest_names(self.forms(query))

    def forms(self, query: Query) -> Counter[tuple[str, str]]:
        """Its hits in the selection, by name and printed form."""
        printed: Counter[tuple[str, str]] = Counter()
        if self._is_known_by_document(query):
            documents = self.groups.documents
            for name, text, document, hits in self.indexes.names_by_document(query):
                if document in documents and query.has_name(name):
                    printed[name, text] += hits
        else:
            for found in self._read(query, [each.passage for each in self.passages(query)]).values():
                printed.update((hit.name, hit.text) for hit in query.named(found))
        forms: Counter[tuple[str, str]] = Counter()
        for (name, text), hits in printed.items():
            forms[name, " ".join(text.split())] += hits
        return forms

    def names_by_group(self, query: Query, by: str) -> Counter[tuple[str, str]]:
        """Its hits in the selection, by name and group."""
        found: Counter[tuple[str, str]] = Counter()
        groups = self.groups
        if self._is_known_by_document(query) and not groups.details.may_differ_within_documents(by):
            documents, group_of = groups.documents, groups.details.of_documents(by)
            for name, _, document, hits in self.indexes.names_by_document(query):
                if document in documents and query.has_name(name):
                    found[name, group_of[document]] += hits
        else:
            document_of = {each.passage: each.document for each in self.passages(query)}
            for pk, read in self._read(query, document_of).items():
                group = groups.group_of(by, pk, document_of[pk])
                found.update((hit.name, group) for hit in query.named(read))
        return found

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

    def _find_passages(self, query: Query) -> list[PassageHits]:
        linked = self._narrowed(query, self.indexes.link_hits(query.wanted_concepts, query.name, query.without_names))
        worded = self._narrowed(query, self.indexes.word_hits(query.phrases))
        if worded and query.needs_links:
            counted = self.links.counted([each.passage for each in worded])
            worded = [each for each in worded if each.passage in counted]
        doubtful = self._doubtful(query, linked, worded)
        if not doubtful:
            return linked + worded
        documents = {each.passage: each.document for each in linked + worded if each.passage in doubtful}
        read = (
            PassageHits(pk, documents[pk], len(query.named(hits))) for pk, hits in self._read(query, documents).items()
        )
        return [each for each in linked + worded if each.passage not in doubtful] + [each for each in read if each.hits]

    def _narrowed(self, query: Query, found: list[PassageHits]) -> list[PassageHits]:
        found = self.groups.selected(found)
        for other in query.beside if found else ():
            with_other = _ids(self.passages(other))
            found = [each for each in found if each.passage in with_other]
        return found

    def _doubtful(self, query: Query, linked: list[PassageHits], worded: list[PassageHits]) -> set[int]:
        """The passages in which the indexes' counts may not be the query's, so that they must be read."""
        doubtful: set[int] = set()
        if worded and (query.name or query.without_names):
            doubtful |= _ids(worded)
        if worded and linked:
            doubtful |= _ids(worded) & _ids(linked)
        if worded and query.without_concepts:
            doubtful |= _ids(worded) & _ids(self.indexes.link_hits(query.without_concepts))
        if query.without_phrases:
            doubtful |= _ids(linked + worded) & _ids(self.indexes.word_hits(query.without_phrases))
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

    def _is_known_by_document(self, query: Query) -> bool:
        """Whether the sums that `Links` has for each document answer it."""
        needs_passages = query.phrases or query.without_phrases or query.beside or self.groups.passage_facets
        return bool(query.wanted_concepts) and not needs_passages

    def _tally_documents(self, query: Query) -> list[tuple[int, int, int]]:
        """Each selected document that has hits, with their number and that of their passages."""
        if self._is_known_by_document(query):
            documents = self.groups.documents
            return [row for row in self.indexes.link_hits_by_document(query) if row.document in documents]
        by_document = group_by_key((document, hits) for _, document, hits in self.passages(query))
        return [(document, sum(hits), len(hits)) for document, hits in by_document.items()]

    def _sum_extents(self, groups: Groups, needs_links: bool, by: str) -> dict[str, Extent]:
        details, documents = groups.details, groups.documents
        parted = documents & set().union(*map(details.documents_parted, (by, *groups.passage_facets)))
        whole = documents - parted
        if groups.passage_facets:
            whole = {document for document in whole if groups.is_selected(0, document)}
        group_of, extents = details.of_documents(by), self.indexes.extents(needs_links)
        pairs = [(group_of[pk], extents[pk]) for pk in whole if pk in extents and pk in group_of]
        for ids in batched(sorted(parted), BATCH):
            own = self.links.passage_extents(ids) if needs_links else passage_text_extents(self.selection.corpus, ids)
            for pk, document in Passage.objects.filter(document__in=ids).values_list("pk", "document"):
                if pk in own and groups.is_selected(pk, document):
                    pairs.append((groups.group_of(by, pk, document), own[pk]))
        return {group: Extent.total(parts) for group, parts in group_by_key(pairs).items()}


def _ids(found: Iterable[PassageHits]) -> set[int]:
    return {each.passage for each in found}
