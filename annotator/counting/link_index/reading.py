"""Reading the stored links of one tier, as far as they are visible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BigIntegerField, F, IntegerField, Model, Q, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Coalesce

from annotator.checking.index_jobs import Preparation
from annotator.checking.index_statements import among
from annotator.counting.link_index.preparing import being_prepared
from annotator.counting.link_visibility import Visibility
from annotator.counting.records import Hit, Size, Tier
from annotator.models import Corpus, CoveredPassage, DocumentTally, Flag, LinkForm, LinkIndex, StoredLink
from annotator.models.link_index import BETWEEN_CONCEPTS
from annotator.models.number_columns import Numbers, as_columns, columns_of

FormKey = tuple[str, str, str, bool, bool]  # a name, as printed, its joined concepts, whether flagged and decided
Covered = tuple[int, int, bool, Size]  # a passage, its run, whether it is visible, and its size


class Mentions(NamedTuple):
    names: list[tuple[str, str]]  # each with a printed form; one may be listed twice
    columns: Numbers  # each mention's passage, its document, and its place in `names`

    def by_form(self) -> Counter[tuple[str, str]]:
        forms: Counter[tuple[str, str]] = Counter()
        for form, hits in zip(self.names, np.bincount(self.columns[2]).tolist(), strict=False):
            forms[form] += hits
        return +forms


class StoredLinks:
    """As they were when it was made, so that hits and denominators agree while a run is adding more.

    Passages that are stored later are left out. If any that it has are changed, it raises `BeingPrepared`.
    """

    def __init__(self, corpus: Corpus, tier: Tier, visibility: Visibility) -> None:
        self._corpus, self._visibility = corpus, visibility
        self.replaced: set[int] = set()  # assisted passages whose links are left out; set it before any is read
        self._column = tier.value
        self._state = LinkIndex.objects.filter(corpus=corpus)
        state = self._state.values_list("version", "revision", _last_id(StoredLink), _last_id(CoveredPassage)).first()
        if state is None:
            raise being_prepared(Preparation(is_ready=False, is_complete=False))
        self.version, self._revision, self._last_link, self._last_passage = state

    @cached_property
    def documents(self) -> Numbers:
        """Documents, runs, whether they are visible, and the three numbers of their sizes.

        Several for one document add up, and some may be negative.
        """
        key = ("document", "run", Cast("is_assisted", IntegerField()))
        tallies = DocumentTally.objects.filter(corpus=self._corpus).values_list(*key, "passages", "words", self._column)
        later = self._own(CoveredPassage.objects.filter(pk__gt=self._last_passage), "corpus")
        taken_off = later.values_list(*key, Value(-1), -F("words"), -F(self._column))
        columns, shows = columns_of(tallies.union(taken_off, all=True), 6), self._visibility.shows
        columns[2] = np.where(columns[2], shows(0, is_assisted=True), shows(0, is_assisted=False))
        labelled = self._passages().filter(passage__in=among(self._visibility.labelled))
        moved = []
        for document, run, is_assisted, words, mentions in labelled.values_list(*key, "words", self._column):
            if not shows(0, is_assisted):
                moved += [(document, run, True, 1, words, mentions), (document, run, False, -1, -words, 0)]
        replaced = self._passages().filter(passage__in=among(self.replaced))
        for document, run, mentions in self._read(replaced.values_list("document", "run", self._column)):
            moved.append((document, run, True, 0, 0, -mentions))
        return np.hstack([columns, as_columns(moved, 6)])

    def passages(self, passage_ids: Collection[int]) -> list[Covered]:
        """Those of them that are covered."""
        passages = self._passages().filter(passage__in=among(passage_ids))
        rows = self._read(passages.values_list("passage", "run", "is_assisted", "words", self._column))
        return [
            (pk, run, self._visibility.shows(pk, is_assisted), Size(1, words, 0 if pk in self.replaced else mentions))
            for pk, run, is_assisted, words, mentions in rows
        ]

    def counted(self, passage_ids: Collection[int]) -> set[int]:
        """Those of them that are covered and visible."""
        passages = self._passages().filter(self._visibility.condition(), passage__in=among(passage_ids))
        return set(self._read(columns_of(passages.values_list("passage"), 1)[0].tolist()))

    def mentions(self, forms: QuerySet[LinkForm]) -> Mentions:
        columns = columns_of(self._links_of(forms).values_list("passage", "document", "form"), 3)
        rows = sorted(self._read(forms.values_list("pk", "name", "text")))
        columns[2] = np.searchsorted([pk for pk, _, _ in rows], columns[2])
        return Mentions([(name, text) for _, name, text in rows], columns)

    def hits_of(self, forms: QuerySet[LinkForm]) -> list[Hit]:
        return self._hits(self._links_of(forms))

    def hits_in(self, passage_ids: Collection[int]) -> list[Hit]:
        links = self._links().filter(passage__in=among(passage_ids))
        return self._hits(links.exclude(**{f"form__{self._column}": ""}))

    def forms(self, concepts: Collection[str]) -> QuerySet[LinkForm]:
        """Those of the mentions that have any of the concepts."""
        forms = LinkForm.objects.filter(corpus=self._corpus)
        return forms.filter(**{f"{self._column}__in": among(self._columns_with(concepts))})

    def totals(self, concepts: Collection[str] | None) -> Counter[FormKey]:
        """The mentions that have any of the concepts or, with None, all. It reads the forms' tallies, and few links."""
        visibility, flag = self._visibility, "is_flagged" if self._column == Tier.CHECKED else "run_flag"
        own = ("name", "text", self._column, flag, "is_decided")
        through_links = [f"form__{column}" for column in own]
        lookup, value = ("gt", "") if concepts is None else ("in", among(self._columns_with(concepts)))
        links = StoredLink.objects.filter(**{f"form__{self._column}__{lookup}": value})
        rows: list[Any] = []
        if visibility.everywhere or visibility.where_assisted:
            tally, tallied = ("count", Q()) if visibility.everywhere else ("assisted", Q(is_assisted=True))
            forms = LinkForm.objects.filter(corpus=self._corpus, **{f"{self._column}__{lookup}": value})
            later = self._own(links.filter(tallied, pk__gt=self._last_link), "form__corpus")
            rows += forms.values_list(*own, tally).union(later.values_list(*through_links, Value(-1)), all=True)
        for passage_ids, sign in ((visibility.labelled, 1), (self.replaced, -1)):
            chosen = links.filter(passage__in=among(passage_ids), pk__lte=self._last_link)
            rows += chosen.values_list(*through_links, Value(sign))
        totals: Counter[FormKey] = Counter()
        unflagged = (False, Flag.NONE.value)
        for name, text, joined, flagged, is_decided, count in self._read(rows):
            key = name, text, joined, flagged not in unflagged, is_decided
            totals[key] = totals.get(key, 0) + count
        return +totals

    def _columns_with(self, concepts: Collection[str]) -> list[str]:
        """What a form's column may hold, if it has any of them."""
        return [*concepts, *(joined for joined, each in self._several.items() if any(id_ in concepts for id_ in each))]

    @cached_property
    def _several(self) -> dict[str, list[str]]:
        forms = LinkForm.objects.filter(corpus=self._corpus, **{f"{self._column}__contains": BETWEEN_CONCEPTS})
        return {joined: joined.split(BETWEEN_CONCEPTS) for joined in forms.values_list(self._column, flat=True)}

    def _hits(self, links: QuerySet[StoredLink]) -> list[Hit]:
        rows = links.values_list("passage", "start", "end", "form__text", "form__name", f"form__{self._column}")
        shared: dict[tuple[str, ...], tuple[str, str, tuple[str, ...]]] = {}  # or a million hits would each have a copy
        hits = []
        for passage, start, end, text, name, joined in rows.iterator():
            if (text, joined) not in shared:
                shared[text, joined] = text, name, tuple(joined.split(BETWEEN_CONCEPTS))
            hits.append(Hit(passage, start, end, *shared[text, joined]))
        return self._read(hits)

    def _links(self) -> QuerySet[StoredLink]:
        links = StoredLink.objects.filter(self._visibility.condition(), pk__lte=self._last_link)
        return links.exclude(passage__in=among(self.replaced))

    def _links_of(self, forms: QuerySet[LinkForm]) -> QuerySet[StoredLink]:
        return self._links().filter(form__in=forms.values("pk"))

    def _passages(self) -> QuerySet[CoveredPassage]:
        return CoveredPassage.objects.filter(corpus=self._corpus, pk__lte=self._last_passage)

    def _own(self, rows: QuerySet[Any], corpus: str) -> QuerySet[Any]:
        """Those of this corpus, among few. The sum keeps the database from going through all the corpus's rows."""
        return rows.alias(own=F(corpus) + 0).filter(own=self._corpus.pk)

    def _read(self, rows: Iterable[Any]) -> list[Any]:
        found = list(rows)
        if not self._state.filter(revision=self._revision).exists():
            raise being_prepared(Preparation(is_ready=False, is_complete=False))
        return found


def _last_id(model: type[Model]) -> Coalesce:
    return Coalesce(
        Subquery(model._default_manager.order_by("-pk").values("pk")[:1]), 0, output_field=BigIntegerField()
    )
