"""The links of one tier, as far as one viewer may see them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from annotator.annotating.exposure import BATCH, record_exceptions_shown, record_help
from annotator.checking.index_statements import among
from annotator.checking.reviewed_lines import ReviewedLines
from annotator.counting.arrays import Extents, Found, as_array, sums_at
from annotator.counting.concept_ids import Diseases
from annotator.counting.link_index import preparing
from annotator.counting.link_index.reading import FormKey, Mentions, StoredLinks
from annotator.counting.link_visibility import Visibility
from annotator.counting.live_links import LivePassage, checked_passages, gold_passages, with_hidden_exceptions
from annotator.counting.name_totals import NameTotal, name_totals, remembered
from annotator.counting.records import Extent, Hit, Selection, Tier
from annotator.counting.words import passage_text_extents, text_extents
from annotator.models import Corpus, Help, Passage
from annotator.models.exposures import OTHERS_LABELS
from annotator.models.link_index import BETWEEN_CONCEPTS
from annotator.models.number_columns import Numbers, as_columns
from ontology.grouping import batched


class _Sources(NamedTuple):
    """No link is in both."""

    stored: StoredLinks | None
    live: dict[int, LivePassage]
    is_complete: bool = True


class Links:
    """Of the whole corpus, whatever the selection's years and facets. It records no help.

    Nothing that it gives depends on a link that is hidden from the viewer. A mention is one link, however many
    concepts it has. Every method may raise `BeingPrepared`, except for the shell, which waits. It answers as the
    corpus stood when it was first asked, so keep one for a request and no longer.
    """

    def __init__(self, selection: Selection) -> None:
        self._corpus_id, self._viewer = selection.corpus.pk, selection.viewer
        self._tier = Tier.CHECKED if selection.tier == Tier.TEXT else selection.tier
        self._mentions_read: dict[frozenset[str], Mentions] = {}

    @property
    def is_complete(self) -> bool:
        """False while a run or an import is adding text. What is not yet stored is `uncovered` meanwhile."""
        return self._sources.is_complete

    def extents(self) -> Extents:
        """Of the included passages, by document."""
        return self._extents

    def passage_extents(self, documents: Sequence[int]) -> dict[int, Extent]:
        """The same by passage, for documents whose passages have details of their own."""
        stored, live, _ = self._sources
        texts = passage_text_extents(self._corpus, documents)
        covered = {pk: (is_visible, size) for pk, _, is_visible, size in stored.passages(texts)} if stored else {}
        extents = {}
        for pk, text in texts.items():
            if pk in live:
                extents[pk] = Extent(counted=live[pk].size)
            elif pk in covered:
                is_visible, size = covered[pk]
                extents[pk] = Extent(counted=size) if is_visible else Extent(hidden=text.counted)
            elif stored or self._visibility.shows(pk, is_assisted=False):
                extents[pk] = Extent(uncovered=text.counted)
            else:
                extents[pk] = Extent(hidden=text.counted)
        return extents

    def counted(self, passages: Collection[int]) -> set[int]:
        """Those of these passages that are neither uncovered nor hidden."""
        stored, live, _ = self._sources
        return stored.counted(passages) if stored else live.keys() & passages

    def counted_among(self, found: Found) -> Found:
        return found.where(np.isin(found.passages, as_array(self.counted(found.passages.tolist()))))

    def hits(self, concepts: Collection[str], name: str = "", without_names: Collection[str] = ()) -> Found:
        """For each counted passage with a link to any of the concepts; with a name, only under that."""
        names, columns = self._mentions(concepts)
        is_wanted = np.array([name in ("", each) and each not in without_names for each, _ in names], bool)
        chosen = columns[:, is_wanted[columns[2]]]
        chosen[2] = 1
        return Found.summed(chosen)

    def mentions_in(self, concepts: Collection[str], found: Found) -> Mentions:
        """The hits that those passages have, each with its name."""
        names, columns = self._mentions(concepts)
        return Mentions(names, columns[:, np.isin(columns[0], found.passages)])

    def of_concepts(self, concepts: Collection[str]) -> list[Hit]:
        """In no order."""
        stored = self._sources.stored
        return [*(stored.hits_of(stored.forms(concepts)) if stored else ()), *self._live_hits(concepts)]

    def in_passages(self, passages: Collection[int]) -> dict[int, list[Hit]]:
        """All the links of those that are counted, in the order of the text."""
        stored, live, _ = self._sources
        links = {pk: [each.hit for each in live[pk].mentions] if pk in live else [] for pk in self.counted(passages)}
        for hit in sorted(stored.hits_in(links)) if stored else ():
            links[hit.passage].append(hit)
        return links

    def names(self, concepts: Collection[str] | None = None) -> list[NameTotal]:
        """Each name with each disease that it is linked to, the commonest first; with no concepts, all.

        With concepts, their hits add up to those of `hits`. Without, a mention of two diseases is under both, as each
        of them would find it.
        """
        stored, live, _ = self._sources
        diseases, wanted = Diseases(self._corpus), None if concepts is None else frozenset(concepts)

        def make() -> list[NameTotal]:
            return name_totals(self._totals(wanted), wanted, diseases)

        if stored is None or wanted is not None:
            return make()
        own = frozenset((pk, *each.mentions) for pk, each in live.items())
        release = diseases.release.digest, diseases.release.names_key
        return remembered((stored.version, self._tier, self._visibility, own, release), make)

    def share_decided(self, concepts: Collection[str]) -> float | None:
        """Of the checked links to these, the share that a decision has reached. None for other tiers, or no links."""
        totals = self._totals(concepts) if self._tier == Tier.CHECKED else Counter()
        decided = sum(count for (*_, is_decided), count in totals.items() if is_decided)
        return decided / totals.total() if totals else None

    def runs(self) -> list[int]:
        """The ids of those whose suggestions are counted; none for gold."""
        if self._sources.stored is None:
            return []
        _, runs, is_visible, passages, _, _ = self._sources.stored.documents
        ids, places = np.unique(runs, return_inverse=True)
        return [int(run) for run in ids[np.bincount(places, is_visible * passages) > 0]]

    @cached_property
    def _corpus(self) -> Corpus:
        """The caller's may have earlier settings than the stored links follow."""
        return Corpus.with_removed.get(pk=self._corpus_id)

    @cached_property
    def _visibility(self) -> Visibility:
        return Visibility.of(self._viewer, self._corpus, self._tier)

    @cached_property
    def _sources(self) -> _Sources:
        corpus, viewer, visibility = self._corpus, self._viewer, self._visibility
        if self._tier == Tier.GOLD:
            return _Sources(None, gold_passages(corpus, visibility, may_wait=viewer is None))
        if viewer is None:
            preparing.wait_for(corpus)
            return _Sources(StoredLinks(corpus, self._tier, visibility), {})
        is_complete = preparing.require(corpus).is_complete
        stored = StoredLinks(corpus, self._tier, visibility)
        if self._tier != Tier.CHECKED or not visibility.where_assisted:
            return _Sources(stored, {}, is_complete)
        differing = stored.passages(with_hidden_exceptions(corpus, viewer.user))
        stored.replaced = {pk for pk, _, is_visible, _ in differing if is_visible}
        return _Sources(stored, checked_passages(corpus, viewer.user, stored.replaced), is_complete)

    @cached_property
    def _extents(self) -> Extents:
        stored, live, _ = self._sources
        texts = text_extents(self._corpus)
        whole = np.vstack([texts.documents, texts.amounts[:3]])
        sizes = [(each.document, *((0, 0, len(each.mentions)) if stored else each.size)) for each in live.values()]
        counted, hidden = as_columns(sizes, 4), as_columns([], 4)
        if stored:
            tallies, is_visible = stored.documents[[0, 3, 4, 5]], stored.documents[2] > 0
            counted, hidden = np.hstack([counted, tallies[:, is_visible]]), tallies[:, ~is_visible]
        elif not self._visibility.everywhere:  # whether these are gold is hidden with them
            labelled = Passage.objects.filter(pk__in=among(self._visibility.labelled))
            shown = [(document, -1, -words, 0) for document, words in labelled.values_list("document", "word_count")]
            hidden = np.hstack([whole, as_columns(shown, 4)])
        return _parted(whole, counted, hidden)

    def _mentions(self, concepts: Collection[str]) -> Mentions:
        """They are read once for all of a disease's names."""
        concepts = frozenset(concepts)
        if concepts not in self._mentions_read:
            stored, live, _ = self._sources
            names, columns = stored.mentions(stored.forms(concepts)) if stored else Mentions([], as_columns([], 3))
            rows = []
            for hit in self._live_hits(concepts):
                rows.append((hit.passage, live[hit.passage].document, len(names)))
                names.append((hit.name, hit.text))
            self._mentions_read[concepts] = Mentions(names, np.hstack([columns, as_columns(rows, 3)]))
        return self._mentions_read[concepts]

    def _totals(self, concepts: Collection[str] | None) -> Counter[FormKey]:
        stored, live, _ = self._sources
        totals = stored.totals(concepts) if stored else Counter()
        for hit, is_flagged, is_decided in chain.from_iterable(each.mentions for each in live.values()):
            if concepts is None or any(id_ in concepts for id_ in hit.concepts):
                totals[hit.name, hit.text, BETWEEN_CONCEPTS.join(hit.concepts), is_flagged, is_decided] += 1
        return totals

    def _live_hits(self, concepts: Collection[str]) -> Iterator[Hit]:
        hits = (mention.hit for each in self._sources.live.values() for mention in each.mentions)
        return (hit for hit in hits if any(id_ in concepts for id_ in hit.concepts))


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


def _parted(*parts: Numbers) -> Extents:
    """From the whole, counted and hidden text, each as documents and the three numbers of their sizes.

    The whole may have been read just after an exclusion, and the rest just before.
    """
    documents = np.unique(np.concatenate([part[0] for part in parts]))
    whole, counted, hidden = (sums_at(np.searchsorted(documents, part[0]), part[1:], len(documents)) for part in parts)
    uncovered = np.maximum(whole - counted - hidden, 0)
    for size in (uncovered, hidden):
        size[1, size[0] == 0] = size[2] = 0
    return Extents(documents, np.vstack([counted, uncovered, hidden]))
