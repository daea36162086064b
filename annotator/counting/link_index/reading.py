"""Reading the stored links of one tier, as far as they are visible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from django.db.models import BigIntegerField, Count, F, Model, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from annotator.checking.index_jobs import Preparation
from annotator.checking.index_statements import among
from annotator.counting.link_index.preparing import being_prepared
from annotator.counting.link_visibility import Visibility
from annotator.counting.records import Hit, Size, Tier
from annotator.models import Corpus, CoveredPassage, DocumentTally, Flag, LinkForm, LinkIndex, StoredLink
from annotator.models.link_index import BETWEEN_CONCEPTS

FormKey = tuple[str, str, str, bool, bool]  # a name, as printed, its joined concepts, whether flagged and decided
Covered = tuple[int, int, bool, Size]  # a document or passage, its run, whether it is visible, and its size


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
    def documents(self) -> list[Covered]:
        """Several for one document add up, and some may be negative."""
        columns = ("document", "run", "is_assisted", "words", self._column)
        tallies = DocumentTally.objects.filter(corpus=self._corpus).values_list(*columns, "passages", Value(1))
        later = self._own(CoveredPassage.objects.filter(pk__gt=self._last_passage), "corpus")
        rows = self._read(tallies.union(later.values_list(*columns, Value(1), Value(-1)), all=True))
        shows = self._visibility.shows
        found = [
            (document, run, shows(0, is_assisted), Size(sign * passages, sign * words, sign * mentions))
            for document, run, is_assisted, words, mentions, passages, sign in rows
        ]
        labelled = self._passages().filter(passage__in=among(self._visibility.labelled))
        for document, run, is_assisted, words, mentions in self._read(labelled.values_list(*columns)):
            if not shows(0, is_assisted):
                found += [(document, run, True, Size(1, words, mentions)), (document, run, False, Size(-1, -words))]
        replaced = self._passages().filter(passage__in=among(self.replaced))
        for document, run, mentions in self._read(replaced.values_list("document", "run", self._column)):
            found.append((document, run, True, Size(mentions=-mentions)))
        return found

    def passages(self, passage_ids: Collection[int]) -> list[Covered]:
        """Those of them that are covered."""
        passages = self._passages().filter(passage__in=among(passage_ids))
        rows = self._read(passages.values_list("passage", "run", "is_assisted", "words", self._column))
        return [
            (pk, run, self._visibility.shows(pk, is_assisted), Size(1, words, 0 if pk in self.replaced else mentions))
            for pk, run, is_assisted, words, mentions in rows
        ]

    def by_passage(self, forms: QuerySet[LinkForm]) -> list[tuple[int, int, int]]:
        """Each passage with its document and its number of hits."""
        return self._read(self._links_of(forms).values_list("passage", "document").annotate(Count("pk")))

    def by_document(self, forms: QuerySet[LinkForm]) -> list[tuple[int, int, int]]:
        """Each document with its numbers of hits and of passages with a hit."""
        rows = self._links_of(forms).values_list("document")
        return self._read(rows.annotate(hits=Count("pk"), passages=Count("passage", distinct=True)))

    def names_by_document(self, forms: QuerySet[LinkForm]) -> list[tuple[str, str, int, int]]:
        """Each name, as printed, with a document and its hits there. Several for the same add up."""
        names = {pk: (name, text) for pk, name, text in forms.values_list("pk", "name", "text")}
        rows = self._read(self._links_of(forms).values_list("form", "document").annotate(Count("pk")))
        return [(*names[form], document, hits) for form, document, hits in rows]

    def hits_of(self, forms: QuerySet[LinkForm]) -> list[Hit]:
        return self._hits(self._links_of(forms))

    def hits_in(self, passage_ids: Collection[int]) -> list[Hit]:
        links = self._links().filter(passage__in=among(passage_ids))
        return self._hits(links.exclude(**{f"form__{self._column}": ""}))

    def forms(
        self, concepts: Collection[str], name: str = "", without_names: Collection[str] = ()
    ) -> QuerySet[LinkForm]:
        """Those of the mentions that have any of the concepts."""
        forms = LinkForm.objects.filter(corpus=self._corpus)
        forms = forms.filter(**{f"{self._column}__in": among(self._columns_with(concepts))})
        if name:
            forms = forms.filter(name=name)
        return forms.exclude(name__in=among(without_names)) if without_names else forms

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
