"""The links of one tier, as far as one viewer may see them."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from annotator.checking.links import Checker
from annotator.counting.records import Extent, Hit, PassageHits, Selection, Size
from annotator.counting.words import name_key
from annotator.models import Coverage


class NameTotal(NamedTuple):
    name: str
    printed: str  # its commonest form
    concept: str
    hits: int
    is_flagged: bool  # historical or obsolete, anywhere


class Links:
    """Of the whole corpus, whatever the selection's years and facets. It records no help.

    Nothing that it gives depends on a link that is hidden from the viewer. A mention is one link, however many
    concepts it has. Every method may raise `BeingPrepared`, except for the shell, which waits.
    """

    def __init__(self, selection: Selection) -> None:
        self._corpus = selection.corpus

    def extents(self) -> dict[int, Extent]:
        """Of the included passages, by document."""
        extents: dict[int, Extent] = {}
        for pk, extent in self.passage_extents(list({document for document, _ in self._passages.values()})).items():
            document = self._passages[pk][0]
            extents[document] = extents.get(document, Extent()).plus(extent)
        return extents

    def passage_extents(self, documents: Sequence[int]) -> dict[int, Extent]:
        """The same by passage, for documents whose passages have details of their own."""
        extents = {}
        for pk, (document, text) in self._passages.items():
            if document in documents:
                size = Size(1, len(text.split()), len(self._links.get(pk, ())))
                extents[pk] = Extent(counted=size) if pk in self._links else Extent(uncovered=size)
        return extents

    def counted(self, passages: Collection[int]) -> set[int]:
        """Those of these passages that are neither uncovered nor hidden."""
        return self._links.keys() & passages

    def hits(self, concepts: Collection[str], name: str = "") -> list[PassageHits]:
        """For each counted passage with a link to any of the concepts; with a name, only under that."""
        counts = Counter(hit.passage for hit in self.of_concepts(concepts) if name in ("", hit.name))
        return [PassageHits(pk, self._passages[pk][0], count) for pk, count in counts.items()]

    def of_concepts(self, concepts: Collection[str]) -> list[Hit]:
        return [hit for hits in self._links.values() for hit in hits if any(id_ in concepts for id_ in hit.concepts)]

    def in_passages(self, passages: Collection[int]) -> dict[int, list[Hit]]:
        """All the links of those that are counted, in the order of the text."""
        return {pk: self._links[pk] for pk in self.counted(passages)}

    def names(self, concepts: Collection[str] | None = None) -> list[NameTotal]:
        """Each name with each concept that it is linked to, the commonest first; with no concepts, all."""
        hits = [hit for hits in self._links.values() for hit in hits]
        wanted = [hit for hit in hits if concepts is None or hit.concepts[0] in concepts]
        printed = {hit.name: hit.text for hit in wanted}
        counts = Counter((hit.name, hit.concepts[0]) for hit in wanted)
        return [NameTotal(name, printed[name], id_, count, False) for (name, id_), count in counts.most_common()]

    def share_decided(self, concepts: Collection[str]) -> float | None:
        """Of the checked links to these, the share that a decision has reached. None for other tiers, or no links."""
        return None

    def runs(self) -> list[int]:
        """The ids of those whose suggestions are counted; none for gold."""
        shown = Coverage.objects.filter(run__corpus=self._corpus).shown()
        return sorted(set(shown.values_list("run", flat=True)))

    @cached_property
    def _passages(self) -> dict[int, tuple[int, str]]:
        rows = self._corpus.passages.included().values_list("pk", "document", "text")
        return {pk: (document, text) for pk, document, text in rows}

    @cached_property
    def _links(self) -> dict[int, list[Hit]]:
        covered = set(Coverage.objects.filter(run__corpus=self._corpus).shown().values_list("passage", flat=True))
        texts = {pk: text for pk, (_, text) in self._passages.items() if pk in covered}
        return {
            pk: [
                Hit(pk, *link.offsets, link.text, name_key(link.text), link.concepts) for link in links if link.concept
            ]
            for pk, links in Checker(self._corpus).links_in(texts).items()
        }
