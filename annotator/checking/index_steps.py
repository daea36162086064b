"""Bringing the index of names up to date, in steps of one short transaction each.

A step reads the changes that it will clear before it reads the passages, so a write made meanwhile is left for the
next. It stores its work with the place that it has reached, so a kill loses one step and no more.

Whatever change it clears, it passes on to the links that are stored for counting, which follow in their own time.
"""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from annotator.checking.index_rows import RowChanges
from annotator.checking.index_statements import BATCH, insert
from annotator.checking.index_tallies import TallyChanges
from annotator.checking.records import Name
from annotator.checking.rules import Rules, rules_from_files
from annotator.checking.text_matching import NameMatcher
from annotator.fulltext.tokens import may_hold_terms
from annotator.models import (
    Corpus,
    IndexChange,
    IndexedName,
    IndexedOccurrence,
    LinkChange,
    LinkIndex,
    NameIndex,
    NameTally,
    Passage,
    RuleChange,
    Run,
    Source,
)
from annotator.models.passages import PassageQuerySet
from ontology.grouping import batched, group_by_key

# Passages in a step. With bench_review.py's texts, the transaction then takes some tens of milliseconds.
STEP = 200
SEARCH_STEP = 2000  # passages that are searched for a new name, which is about as much work
MOST_LOOKED_UP = 50  # new names; each step asks the full-text index again, so for more it reads every passage
DOCUMENT_STEP = 20
TALLIES_A_PASSAGE = 10  # that are recounted with about as much work
TALLIES_OF_A_COMMON_NAME = 300  # a few forms, in each year of a century


class PassedOn(NamedTuple):
    """The columns of a `LinkChange`."""

    passage: int | None = None
    run: int | None = None
    is_addition: bool = False
    term: str | None = None


def changes_to(corpus_id: int, additions: bool) -> list[QuerySet[IndexChange]]:
    """The corpus's own and its runs'. They are kept apart, since one query for both could use no index."""
    changes = IndexChange.objects.filter(is_addition__in=[additions])
    runs = Run.objects.filter(corpus=corpus_id).values("pk")
    return [changes.filter(corpus=corpus_id), changes.filter(run__in=runs)]


def digest_of_files(corpus: Corpus) -> str:
    """It changes with any rule that the site's files of names make for the corpus."""
    return f"{sum(rule.key.int for rule in rules_from_files(corpus)) % 2**128:x}"


def follow_rules(corpus_id: int) -> int | None:
    """A step that recounts some names whose rules have changed. Return its work; None if there are none."""
    state = NameIndex.objects.filter(corpus=corpus_id, corpus__is_removed=False).select_related("corpus").first()
    if state is None:
        return None
    corpus = state.corpus
    if state.file_rules != (digest := digest_of_files(corpus)):
        return _follow_files(corpus, state, digest)
    noted = group_by_key(RuleChange.objects.filter(corpus=corpus.pk).values_list("term", "pk")[:STEP])
    if not noted:
        return None
    stored = IndexedName.objects.filter(corpus=corpus, term__in=noted).values_list("pk", "count", *Name._fields)
    by_term = group_by_key((name[0], (Name(*name), pk, count)) for pk, count, *name in stored)
    name_ids, terms, size = {}, [], 0
    for term in noted:
        terms.append(term)
        for name, pk, count in by_term.get(term, ()):
            name_ids[name] = pk
            size += min(count, TALLIES_OF_A_COMMON_NAME)
        if size >= STEP * TALLIES_A_PASSAGE:
            break
    tallies = TallyChanges()
    tallies.recount(name_ids, Rules.of(corpus, terms))
    followed = RuleChange.objects.filter(pk__in=[pk for term in terms for pk in noted[term]])

    def write() -> None:
        tallies.write(name_ids)
        _pass_on(corpus_id, [PassedOn(term=term) for term in terms])

    commit(state, write, followed)
    return max(size // TALLIES_A_PASSAGE, len(terms))


def _follow_files(corpus: Corpus, state: NameIndex, digest: str) -> int:
    """Note the terms that files reached before, and those that they may reach now."""
    reached = NameTally.objects.filter(name__corpus=corpus, rule__lt=0).values_list("name__term", flat=True)
    terms = set(reached.distinct())
    for few in batched({rule.scope.name.term for rule in rules_from_files(corpus)}, BATCH):
        terms.update(IndexedName.objects.filter(corpus=corpus, term__in=few).values_list("term", flat=True))
    rows = [(corpus.pk, term) for term in terms]
    commit(state, lambda: insert(RuleChange, ("corpus", "term"), rows), RuleChange.objects.none(), file_rules=digest)
    return 0


def note_for_links(corpus_id: int, changes: Iterable[PassedOn]) -> None:
    insert(LinkChange, ("corpus_id", *PassedOn._fields), [(corpus_id, *change) for change in changes])


def _pass_on(corpus_id: int, changes: Collection[PassedOn]) -> None:
    if changes and LinkIndex.objects.filter(corpus=corpus_id).exists():
        note_for_links(corpus_id, changes)


def commit(state: NameIndex | LinkIndex, write: Callable[[], None], followed: QuerySet[Any], **place: Any) -> None:
    """Write, and clear the changes that are `followed`, unless another has written since `state` was read."""
    with transaction.atomic():
        if type(state).objects.filter(pk=state.pk, version=state.version).update(version=uuid.uuid4(), **place):
            write()
            followed.delete()


class IndexSteps(ABC):
    def take(self, most_work: int) -> bool:
        """Work is measured in passages. Return whether nothing is left to do."""
        done = 0
        while done < most_work:
            work = self.take_one()
            if work is None:
                return True
            done += max(work, 1)
        return False

    @abstractmethod
    def take_one(self) -> int | None:
        """Return its work; None if nothing was left to do."""


class Steps(IndexSteps):
    def __init__(self, corpus_id: int, added_names: Mapping[str, str]) -> None:
        self._corpus_id = corpus_id
        self.added_names = dict(added_names)
        self._matcher = NameMatcher(added_names)
        # A matcher gets quicker as it meets the corpus's words, so one serves for a whole search.
        self._searchers: dict[tuple[str, ...], NameMatcher] = {}

    def take_one(self) -> int | None:
        """Whatever takes rows away goes first."""
        if (work := follow_rules(self._corpus_id)) is not None:
            return work
        state = NameIndex.objects.filter(corpus=self._corpus_id, corpus__is_removed=False).first()
        if state is None:
            return self._begin()
        if state.added_names != self.added_names:
            return self._follow_added_names(state)
        for changes in changes_to(self._corpus_id, additions=False):
            if (work := self._follow(state, changes)) is not None:
                return work
        if state.checked_to is not None:
            return self._check_next(state, state.checked_to)
        for changes in changes_to(self._corpus_id, additions=True):
            if (work := self._follow(state, changes)) is not None:
                return work
        return self._search_next(state) if state.new_terms else None

    def _begin(self) -> int | None:
        if not Corpus.objects.filter(pk=self._corpus_id).exists():
            return None
        if work := self._clear_some([*changes_to(self._corpus_id, False), *changes_to(self._corpus_id, True)]):
            return work
        NameIndex.objects.get_or_create(corpus_id=self._corpus_id, defaults={"added_names": self.added_names})
        return 0

    def _clear_some(self, needless: list[QuerySet[IndexChange]]) -> int:
        """Changes that need not be followed one by one, as every passage is about to be done."""
        for changes in needless:
            count, _ = IndexChange.objects.filter(pk__in=changes.values("pk")[: 50 * STEP]).delete()
            if count:
                return 1 + count // 50
        return 0

    def _follow(self, state: NameIndex, changes: QuerySet[IndexChange]) -> int | None:
        rows = list(changes.values_list("pk", "document", "passage")[:BATCH])
        if not rows:
            return None
        if whole := [pk for pk, document, passage in rows if document is None and passage is None]:
            # A passage that has left the corpus is known only by the corpus's own changes, so those stay.
            _, of_runs = changes_to(self._corpus_id, additions=False)
            if work := self._clear_some([of_runs, *changes_to(self._corpus_id, additions=True)]):
                return work
            return self._store(state, followed=whole, passed_on=[PassedOn()], checked_to=0)
        if documents := {pk: document for pk, document, _ in rows if document}:
            return self._follow_documents(state, dict(list(documents.items())[:DOCUMENT_STEP]))
        passages = set(list(dict.fromkeys(passage for _, _, passage in rows if passage))[:STEP])
        followed = [pk for pk, _, passage in rows if passage in passages]
        noted = IndexChange.objects.filter(pk__in=followed).values_list("passage", "run", "is_addition")
        return self._store(state, passages, followed, {PassedOn(*change) for change in noted})

    def _follow_documents(self, state: NameIndex, documents: Mapping[int, int]) -> int:
        """`documents` has each one's id by that of its change."""
        passages = Passage.objects.filter(document__in=documents.values()).values_list("pk", flat=True)
        self._note(list(passages), is_addition=False)
        return len(documents) + self._store(state, followed=documents)

    def _follow_added_names(self, state: NameIndex) -> int:
        """A name whose printed form has changed may now need its capitals, so it is both withdrawn and new."""
        old, now = state.added_names, self.added_names
        for terms in batched((term for term in old if now.get(term) != old[term]), BATCH):
            rows = IndexedOccurrence.objects.filter(
                name__corpus=self._corpus_id, name__source=Source.ADDED, name__term__in=terms
            )
            self._note(set(rows.values_list("passage", flat=True)), is_addition=True)
        new = [term for term in now if old.get(term) != now[term]]
        unfinished = [term for term in state.new_terms if term in now and term not in new]
        searched_to = 0 if new else state.searched_to
        return self._store(state, added_names=now, new_terms=unfinished + new, searched_to=searched_to)

    def _note(self, passage_ids: Collection[int], is_addition: bool) -> None:
        for few in batched(sorted(passage_ids), STEP):
            IndexChange.objects.bulk_create(
                IndexChange(corpus=self._corpus_id, passage=pk, is_addition=is_addition) for pk in few
            )

    def _check_next(self, state: NameIndex, last: int) -> int:
        rows = list(self._passages_after(last).values_list("pk", "number")[:STEP])
        checked_to = rows[-1][1] if len(rows) == STEP else None
        return self._store(state, [pk for pk, _ in rows], checked_to=checked_to)

    def _search_next(self, state: NameIndex) -> int:
        terms = tuple(state.new_terms)
        if terms not in self._searchers:
            self._searchers = {terms: NameMatcher({term: self.added_names[term] for term in terms})}
        matcher = self._searchers[terms]
        passages = self._passages_after(state.searched_to)
        if len(terms) <= MOST_LOOKED_UP:
            passages = passages.with_tokens(may_hold_terms(terms))
        rows = passages.values_list("pk", "number", "text")[:SEARCH_STEP]
        found, searched, last = [], 0, 0
        for pk, number, text in rows:
            searched, last = searched + 1, number or 0
            if any(matcher.find(text)):
                found.append(pk)
                if len(found) == STEP:
                    break
        place = {"searched_to": last} if searched else {"searched_to": 0, "new_terms": []}
        return searched * STEP // SEARCH_STEP + self._store(state, found, (), [PassedOn(pk) for pk in found], **place)

    def _passages_after(self, number: int) -> PassageQuerySet:
        return Passage.objects.filter(corpus=self._corpus_id, number__gt=number).order_by("number")

    def _store(
        self,
        state: NameIndex,
        passage_ids: Collection[int] = (),
        followed: Collection[int] = (),
        passed_on: Collection[PassedOn] = (),
        **place: Any,
    ) -> int:
        """Do these passages again."""
        corpus = Corpus.objects.filter(pk=self._corpus_id).first()  # its settings may have changed since the last step
        if corpus is None:
            return 0
        rows = RowChanges(corpus, passage_ids, self._matcher)

        def write() -> None:
            rows.write()
            _pass_on(self._corpus_id, passed_on)

        commit(state, write, IndexChange.objects.filter(pk__in=list(followed)), **place)
        return len(passage_ids)
