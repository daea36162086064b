"""In which passages a viewer may see the links of a tier."""

from __future__ import annotations

from dataclasses import dataclass

from django.db.models import Q

from annotator.checking.index_statements import among
from annotator.counting.records import Tier
from annotator.models import Corpus, Membership, Passage, Reading


@dataclass(frozen=True, slots=True)
class Visibility:
    everywhere: bool = False
    where_assisted: bool = False
    labelled: frozenset[int] = frozenset()  # and in these passages, whose labels are visible to them

    @classmethod
    def of(cls, viewer: Membership | None, corpus: Corpus, tier: Tier) -> Visibility:
        if viewer is None or (viewer.curates and not viewer.takes_passages):
            return cls(everywhere=True)
        is_helped = viewer.reviews or corpus.suggestions != Corpus.Suggestions.NEVER
        where_assisted = is_helped and tier != Tier.GOLD
        if not viewer.curates:
            return cls(where_assisted=where_assisted)
        # Only a reading takes a passage out of someone's queue, and few passages of a large corpus have one.
        read = Passage.objects.filter(pk__in=Reading.objects.filter(corpus=corpus).values("passage"))
        passages = read.included().labels_visible_to(viewer.user)
        if where_assisted:
            passages = passages.filter(draw__lt=corpus.unassisted_share)
        return cls(where_assisted=where_assisted, labelled=frozenset(passages.values_list("pk", flat=True)))

    def shows(self, passage: int, is_assisted: bool) -> bool:
        return self.everywhere or (self.where_assisted and is_assisted) or passage in self.labelled

    def condition(self) -> Q:
        """`shows`, for rows with those two columns."""
        if self.everywhere:
            return Q()
        labelled = Q(passage__in=among(self.labelled))
        return Q(is_assisted=True) | labelled if self.where_assisted else labelled
