"""Where a query's hits are, from the words and the links together."""

from collections.abc import Mapping
from functools import cached_property

from annotator.counting.groups import Groups
from annotator.counting.links import Links
from annotator.counting.records import Extent, Hit, PassageHits, Query, Selection
from annotator.counting.words import find_phrases, text_extents, word_hits


class Finder:
    """One request's view of a selection. It records no help."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.links = Links(selection)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.selection)

    def passages(self, query: Query) -> list[PassageHits]:
        """Those of the selection that have hits, in no order."""
        if query.concepts:
            found = self.links.hits(query.concepts, query.name)
        else:
            found = word_hits(self.selection.corpus, query.phrases)
        for other in query.beside:
            with_other = {each.passage for each in self.passages(other)}
            found = [each for each in found if each.passage in with_other]
        return [each for each in found if self.groups.is_selected(each.passage, each.document)]

    def hits_in(self, query: Query, texts: Mapping[int, str]) -> dict[int, list[Hit]]:
        """For passages that `passages` gave, as their texts by id: as many hits as it said, in the text's order."""
        if not query.concepts:
            return {pk: find_phrases(query.phrases, pk, text) for pk, text in texts.items()}
        return {
            pk: [hit for hit in links if query.name in ("", hit.name) and not query.concepts.isdisjoint(hit.concepts)]
            for pk, links in self.links.in_passages(texts).items()
        }

    def extents(self, query: Query, by: str) -> dict[str, Extent]:
        """The selection's text, by group."""
        by_document = self.links.extents() if query.needs_links else text_extents(self.selection.corpus)
        extents: dict[str, Extent] = {}
        for document, extent in by_document.items():
            if self.groups.is_selected(0, document):
                group = self.groups.group_of(by, 0, document)
                extents[group] = extents.get(group, Extent()).plus(extent)
        return extents
