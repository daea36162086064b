"""The disputes that a curator works through, and their order."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import Count, Q
from django.http import QueryDict
from django.urls import reverse

from annotator.models import Corpus, Dispute, Passage, User
from annotator.models.gold import DisputeQuerySet

LISTS = {
    "open": ("To settle", [Dispute.State.OPEN, Dispute.State.REOPENED]),
    "reopened": ("Reopened", [Dispute.State.REOPENED]),
    "outvoted": ("Decided by a majority", [Dispute.State.OUTVOTED]),
    "settled": ("Settled", [Dispute.State.SETTLED]),
}
KINDS = {kind.name.lower(): kind for kind in Dispute.Kind}
ORDER = ("kind", "passage__number", "start")

SortKey = tuple[int, int, int]  # values of `ORDER`


class Tab(NamedTuple):
    label: str
    total: int
    url: str
    is_current: bool


@dataclass(frozen=True, slots=True)
class DisputeList:
    corpus: Corpus
    curator: User
    state: str = "open"
    kind: str = ""

    @classmethod
    def asked_for(cls, corpus: Corpus, curator: User, query: QueryDict) -> "DisputeList":
        state, kind = query.get("state", ""), query.get("kind", "")
        return cls(corpus, curator, state if state in LISTS else "open", kind if kind in KINDS else "")

    @property
    def query(self) -> str:
        return _query(self.state, self.kind)

    @property
    def url(self) -> str:
        return reverse("disputes", args=[self.corpus.pk]) + self.query

    def url_of(self, number: int | None, start: int) -> str:
        return reverse("dispute", args=[self.corpus.pk, number, start]) + self.query

    def disputes(self) -> DisputeQuerySet:
        listed = self._visible().filter(state__in=LISTS[self.state][1]).order_by(*ORDER)
        return listed.filter(kind=KINDS[self.kind]) if self.kind else listed

    def hidden(self) -> int:
        """The passages that have their readings but are in the curator's own queue."""
        read = self.corpus.passages.filter(is_excluded=False).exclude(standing=Passage.Standing.WAITING)
        return read.count() - read.labels_visible_to(self.curator).count()

    def tabs(self) -> tuple[list[Tab], list[Tab]]:
        """Those for each list, and those for each kind within this list."""
        counts = list(self._visible().values_list("state", "kind").annotate(Count("pk")))
        base = reverse("disputes", args=[self.corpus.pk])

        def tab(label: str, state: str, kind: str, is_current: bool) -> Tab:
            total = sum(n for s, k, n in counts if s in LISTS[state][1] and k == KINDS.get(kind, k))
            return Tab(label, total, base + _query(state, kind), is_current)

        lists = [tab(label, state, "", state == self.state) for state, (label, _) in LISTS.items()]
        kinds = [tab(kind.capitalize() or "All kinds", self.state, kind, kind == self.kind) for kind in ("", *KINDS)]
        return lists, [tab for tab in kinds if tab.total or tab.is_current]

    def neighbour(self, place: SortKey, forward: bool = True) -> str:
        """The address of the next or previous dispute, going round at the ends. Empty if there is no other."""
        kind, number, start = place
        others = self.disputes().exclude(passage__number=number, start=start).values_list(*ORDER[1:])
        way = "gt" if forward else "lt"
        further = (
            Q(**{f"kind__{way}": kind})
            | Q(kind=kind, **{f"passage__number__{way}": number})
            | Q(kind=kind, passage__number=number, **{f"start__{way}": start})
        )
        others = others if forward else others.reverse()
        found = others.filter(further).first() or others.first()
        return self.url_of(*found) if found else ""

    def _visible(self) -> DisputeQuerySet:
        return Dispute.objects.filter(passage__corpus=self.corpus, passage__is_excluded=False).visible_to(self.curator)


def _query(state: str, kind: str) -> str:
    asked = {name: value for name, value in (("state", state), ("kind", kind)) if value not in ("", "open")}
    return f"?{urlencode(asked)}" if asked else ""
