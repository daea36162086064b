"""The links of one tier, as far as one viewer may see them."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from annotator.annotating.exposure import BATCH, record_exceptions_shown, record_help
from annotator.checking.links import Checker
from annotator.checking.reviewed_lines import ReviewedLines
from annotator.counting.records import Extent, Hit, PassageHits, Selection, Size, Tier
from annotator.counting.words import name_key
from annotator.gold.store import recompute_outdated
from annotator.models import Corpus, Coverage, GoldMention, Help
from annotator.models.exposures import OTHERS_LABELS
from ontology.concept import namespace_of
from ontology.grouping import batched, group_by_key


class NameTotal(NamedTuple):
    name: str
    printed: str  # its commonest form
    concept: str
    hits: int
    is_flagged: bool  # historical or obsolete, anywhere


class DocumentHits(NamedTuple):
    document: int
    hits: int
    passages: int  # with a hit


class Links:
    """Of the whole corpus, whatever the selection's years and facets. It records no help.

    Nothing that it gives depends on a link that is hidden from the viewer. A mention is one link, however many
    concepts it has. Every method may raise `BeingPrepared`, except for the shell, which waits.
    """

    def __init__(self, selection: Selection) -> None:
        self._corpus, self._viewer, self._tier = selection.corpus, selection.viewer, selection.tier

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
                if pk in self._links:
                    extents[pk] = Extent(counted=size)
                elif pk not in self._visible and (self._tier == Tier.GOLD or pk in self._covered):
                    extents[pk] = Extent(hidden=size)
                else:
                    extents[pk] = Extent(uncovered=size)
        return extents

    def counted(self, passages: Collection[int]) -> set[int]:
        """Those of these passages that are neither uncovered nor hidden."""
        return self._links.keys() & passages

    def hits(self, concepts: Collection[str], name: str = "", without_names: Collection[str] = ()) -> list[PassageHits]:
        """For each counted passage with a link to any of the concepts; with a name, only under that."""
        counts = Counter(
            hit.passage
            for hit in self.of_concepts(concepts)
            if name in ("", hit.name) and hit.name not in without_names
        )
        return [PassageHits(pk, self._passages[pk][0], count) for pk, count in counts.items()]

    def hits_by_document(
        self, concepts: Collection[str], name: str = "", without_names: Collection[str] = ()
    ) -> list[DocumentHits]:
        """The sums of `hits`, without a row for each passage."""
        by_document = group_by_key((each.document, each.hits) for each in self.hits(concepts, name, without_names))
        return [DocumentHits(document, sum(hits), len(hits)) for document, hits in by_document.items()]

    def names_by_document(self, concepts: Collection[str]) -> list[tuple[str, str, int, int]]:
        """Each name, printed form and document, with its hits."""
        counts = Counter((hit.name, hit.text, self._passages[hit.passage][0]) for hit in self.of_concepts(concepts))
        return [(*key, hits) for key, hits in counts.items()]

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
        if self._tier == Tier.GOLD:
            return []
        shown = Coverage.objects.filter(run__corpus=self._corpus).shown()
        return sorted(set(shown.values_list("run", flat=True)))

    @cached_property
    def _passages(self) -> dict[int, tuple[int, str]]:
        rows = self._corpus.passages.included().values_list("pk", "document", "text")
        return {pk: (document, text) for pk, document, text in rows}

    @cached_property
    def _covered(self) -> set[int]:
        if self._tier == Tier.GOLD:
            recompute_outdated()
            return set(self._corpus.passages.gold().values_list("pk", flat=True))
        return set(Coverage.objects.filter(run__corpus=self._corpus).shown().values_list("passage", flat=True))

    @cached_property
    def _visible(self) -> set[int]:
        viewer, passages = self._viewer, self._corpus.passages.included()
        if viewer is None:
            return set(self._passages)
        visible = set(passages.labels_visible_to(viewer.user).values_list("pk", flat=True))
        if self._tier != Tier.GOLD and (viewer.reviews or self._corpus.suggestions != Corpus.Suggestions.NEVER):
            visible.update(passages.assisted().values_list("pk", flat=True))
        return visible

    @cached_property
    def _links(self) -> dict[int, list[Hit]]:
        texts = {pk: text for pk, (_, text) in self._passages.items() if pk in self._covered and pk in self._visible}
        spans: dict[int, list[Any]] = {pk: [] for pk in texts}
        if self._tier == Tier.GOLD:
            for mention in GoldMention.objects.filter(corpus=self._corpus, unsure=False).order_by("start", "end", "pk"):
                if mention.passage_id in spans:
                    spans[mention.passage_id].append(mention)
        else:
            checker = Checker(self._corpus, viewer=self._viewer.user if self._viewer else None)
            for pk, (checked, suggested) in checker.both_tiers_in(texts).items():
                spans[pk] = checked if self._tier == Tier.CHECKED else suggested
        return {pk: self._hits(pk, found) for pk, found in spans.items()}

    def _hits(self, passage: int, spans: list[Any]) -> list[Hit]:
        namespaces = self._corpus.namespaces
        by_words = group_by_key(
            ((span.start, span.end, span.text), concept)
            for span in spans
            for concept in span.concepts
            if not namespaces or namespace_of(concept) in namespaces
        )
        return [
            Hit(passage, start, end, text, name_key(text), tuple(dict.fromkeys(concepts)))
            for (start, end, text), concepts in by_words.items()
        ]


def record_links_shown(selection: Selection, passages: Collection[int]) -> None:
    """Record the help that the viewer has had from seeing these passages' links of the selection's tier."""
    if selection.viewer is None or selection.tier == Tier.TEXT:
        return
    user = selection.viewer.user
    for ids in batched(passages, BATCH):
        record_help(user, ids, OTHERS_LABELS if selection.tier == Tier.GOLD else [Help.SUGGESTIONS])
        if selection.tier == Tier.CHECKED:
            lines = ReviewedLines(selection.corpus, user).in_passages(ids)
            record_exceptions_shown(user, chain.from_iterable(lines.values()))
