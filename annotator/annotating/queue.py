"""Which passage an expert reads next.

A reading in progress is a claim on one of the passage's required readings, until it is abandoned.
`PassageQuerySet.labels_visible_to` keeps curators blind to everything that can be handed out here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.annotating import actions, assignments
from annotator.annotating.drawn import DrawnPassages
from annotator.formats.texts.languages import language_name
from annotator.models import Assignment, Corpus, Membership, Passage, Reading, User
from annotator.models.passages import PassageQuerySet, ReadingQuerySet
from ontology.grouping import batched

ABANDONED_AFTER = timedelta(hours=1)
# How many free passages are looked through for a document that other experts are not already working down.
LOOK_AHEAD = 300
DRAWN_AT_ONCE = 50  # looked at in one query; one of the first few is nearly always free


class QueueEntry(NamedTuple):
    pk: int
    document: int
    line: int
    rank: int
    number: int
    finished_readings: int
    is_assigned: bool  # to the member whose queue it is in
    reserved: int  # readings, for its document's assignees

    @property
    def place(self) -> tuple[bool, int, int]:
        return not self.is_assigned, self.rank, self.number


@dataclass(frozen=True, slots=True)
class Withheld:
    """Why the passages that still need readings are not in someone's queue."""

    languages: list[str]  # by name
    is_assigned_to_others: bool
    is_being_read: bool


class Claims:
    """The readings that other members have under way."""

    def __init__(self, member: Membership) -> None:
        self._corpus = member.corpus
        others = member.corpus.memberships.filter(is_active=True).exclude(pk=member.pk)
        opened = Reading.objects.in_progress().filter(user__in=others.values("user"), is_opened=True)
        live = opened.filter(corpus=member.corpus, updated_at__gt=timezone.now() - ABANDONED_AFTER)
        own = Assignment.objects.in_force().filter(
            document=OuterRef("passage__document"), member__user=OuterRef("user")
        )
        self._by_document: dict[int, list[tuple[int, int, bool]]] = {}
        for document, *claim in live.values_list("passage__document", "passage__line", "user", Exists(own)):
            self._by_document.setdefault(document, []).append(tuple(claim))

    def leave_room_at(self, entry: QueueEntry) -> bool:
        return self._room(entry, {user for line, user in self._near(entry) if line == entry.line})

    def leave_room_at_drawn(self, entry: QueueEntry) -> bool:
        """Nothing is reserved there, so every claim counts, as it does for an assignee."""
        return self.leave_room_at(entry._replace(is_assigned=True))

    def will_leave_room_at(self, entry: QueueEntry) -> bool:
        """Even once those who are higher up the same document have come down to it."""
        return self._room(entry, {user for line, user in self._near(entry) if line <= entry.line})

    def _near(self, entry: QueueEntry) -> list[tuple[int, int]]:
        """For anyone else, an assignee's claim is counted already, among the reserved readings."""
        claims = self._by_document.get(entry.document, [])
        return [(line, user) for line, user, by_assignee in claims if entry.is_assigned or not by_assignee]

    def _room(self, entry: QueueEntry, readers: set[int]) -> bool:
        taken = entry.finished_readings + len(readers) + (0 if entry.is_assigned else entry.reserved)
        return self._corpus.is_sample or taken < self._corpus.readings_required


def in_queue_order(passages: PassageQuerySet) -> PassageQuerySet:
    """What experts will reach first, first; then what has its readings, is outside the sample, or is excluded."""
    has_readings = Case(When(standing=Passage.Standing.WAITING, then=0), default=1)
    is_assigned = Exists(Assignment.objects.filter(document=OuterRef("document")))
    return passages.order_by(
        "is_excluded", "-in_sample", has_readings, "corpus_id", is_assigned.desc(), "rank", "number"
    )


@transaction.atomic
def next_passage(user: User, corpus: Corpus, after: Passage | None = None) -> Passage | None:
    """Claim the passage to read on leaving `after` or, with none, on coming back. None when nothing is left."""
    # One claim at a time in a corpus. SQLite's write lock does the same.
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    member = Membership.objects.of(user).filter(corpus=corpus).select_related("user").first()
    if member is None:
        raise PermissionDenied
    member.corpus = corpus
    queue = Queue(member)
    passage = queue.first(after)
    if queue.lapsed:
        actions.drop_claims(Reading.objects.filter(user=user, passage__in=queue.lapsed))
    bookmark = None if queue.lapsed else queue.bookmark
    if bookmark != member.bookmark:
        member.bookmark = bookmark
        member.save(update_fields=["bookmark"])
    if passage:
        actions.start_or_resume(user, passage)
    return passage


def last_reading(member: Membership) -> Reading | None:
    """Where they stopped. "Link all", an import, and a later change to a finished passage don't move it."""
    own = Reading.objects.filter(user=member.user_id, corpus=member.corpus, source=Reading.Source.SITE, is_opened=True)
    return own.order_by(Coalesce("finished_at", "updated_at").desc(), "-pk").first()


class Queue:
    """One member's queue, as it stands. It writes nothing, so a page can show what `next_passage` would give."""

    def __init__(self, member: Membership) -> None:
        self._member, self._corpus = member, member.corpus
        self._claims = Claims(member)  # before any passage is read, so that a reading finished meanwhile is not missed
        self._readings = Reading.objects.filter(user=member.user_id, corpus=member.corpus)
        self._assigned = assignments.documents_assigned_to(member)
        self._in_other_languages = assignments.documents_in_other_languages(member)
        self._drawn = DrawnPassages(member.corpus)
        # Before it, no passage is left for them but in their assigned documents. It saves walking all that again.
        self.bookmark: list[int] | None = member.bookmark
        self.lapsed = self._lapsed_claims()

    def first(self, after: Passage | None = None) -> Passage | None:
        """The passage to read on leaving `after`. With none: that on which they stopped or, if it is done, the next."""
        if after is None and (last := last_reading(self._member)):
            if self._can_carry_on(last):
                return last.passage
            entries = self._candidates(last.passage)
        else:
            entries = self._candidates(after)
        entry = next(entries, None)
        return self._corpus.passages.select_related("document").get(pk=entry.pk) if entry else None

    def withheld(self, leaving: Passage | None = None) -> Withheld:
        """Ask when the queue is empty."""
        unread = self._unread(self._corpus.passages.exclude(pk__in=[leaving.pk] if leaving else []))
        drawn = list(self._unopened_drawn(leaving, Passage.objects.all()))
        drawn_from = {entry.document for entry in drawn}
        foreign = self._in_other_languages.filter(Q(pk__in=unread.values("document")) | Q(pk__in=drawn_from))
        is_drawn_being_read = bool(drawn_from - set(foreign.values_list("pk", flat=True))) if drawn_from else False
        readable = unread.exclude(document__in=self._in_other_languages).exclude(document__in=self._assigned)
        reserved = readable.alias(reserved=assignments.reserved_readings()).filter(reserved__gt=0)
        return Withheld(
            languages=sorted(map(language_name, foreign.order_by().values_list("language", flat=True).distinct())),
            is_assigned_to_others=reserved.exists(),
            is_being_read=is_drawn_being_read
            or self._open_to_all(unread).exists()
            or unread.filter(document__in=self._assigned).exists(),
        )

    def _can_carry_on(self, reading: Reading) -> bool:
        """Outside the sample, only with a passage on which they have worked by choice."""
        passage = reading.passage
        if reading.status != Reading.Status.IN_PROGRESS or passage.is_excluded or passage.pk in self.lapsed:
            return False
        if passage.number is None:
            return False
        is_wanted = passage.in_sample or passage in self._drawn
        return is_wanted or not self._readings.untouched().filter(pk=reading.pk).exists()

    def _candidates(self, after: Passage | None) -> Iterator[QueueEntry]:
        """Best first. The drawn passages; then among their assigned documents, and then among the others: the rest of
        the document, their own unfinished passages, then a new document.
        """
        leaving = next(self._entries(Passage.objects.filter(pk=after.pk))) if after else None
        unfinished = self._readings.in_progress().exclude(passage__in=self.lapsed)
        # Someone who leaves passages unfinished must move on, not be sent back and forth between two of them.
        is_moving_on = after is not None and unfinished.filter(passage=after).exists()
        unfinished = unfinished.filter(passage__is_excluded=False).exclude(passage=after)
        begun = (
            set(unfinished.filter(is_opened=True).values_list("passage", flat=True)) if self._drawn.waiting else set()
        )
        begun_drawn = [pk for pk in self._drawn.waiting if pk in begun]
        if not is_moving_on:
            yield from self._entries_in_order(begun_drawn, Passage.objects.all())
        readable = Passage.objects.exclude(document__in=self._in_other_languages)
        yield from filter(self._claims.leave_room_at_drawn, self._unopened_drawn(after, readable))
        unfinished = unfinished.filter(passage__in_sample=True)
        is_in_document = after is not None and after not in self._drawn
        for is_assigned in (True, False) if self._assigned.exists() else (False,):
            if leaving and is_in_document and leaving.is_assigned == is_assigned:
                yield from self._further_down(leaving)
            for entry in self._entries_of(unfinished.filter(is_opened=True)):
                if entry.is_assigned == is_assigned and not (leaving and is_moving_on and entry.place < leaving.place):
                    yield entry
            unread = self._unread_of_assigned() if is_assigned else self._unread_of_others()
            free = (entry for entry in unread if entry != leaving and self._claims.leave_room_at(entry))
            nearest = list(islice(free, LOOK_AHEAD))
            yield from chain(filter(self._claims.will_leave_room_at, nearest), nearest)
        # With those that "Link all" began and that others have read since, or their links would never count.
        yield from self._entries_of(unfinished)
        yield from self._entries_in_order(begun_drawn, Passage.objects.all())

    def _unopened_drawn(self, leaving: Passage | None, among: PassageQuerySet) -> Iterator[QueueEntry]:
        ids = [pk for pk in self._drawn.waiting if not leaving or pk != leaving.pk]
        return self._entries_in_order(ids, among.filter(~self._is_opened()))

    def _lapsed_claims(self) -> list[int]:
        """The passages that they opened and left untouched, and that have since become other members' to read."""
        untouched = self._readings.untouched()
        if not untouched.exists():
            return []
        stale = untouched.filter(updated_at__lte=timezone.now() - ABANDONED_AFTER)
        drawn, claims = set(self._drawn.waiting), self._claims
        lapsed = [
            entry.pk
            for entry in islice(self._entries_of(stale), LOOK_AHEAD)
            if not (claims.leave_room_at_drawn if entry.pk in drawn else claims.leave_room_at)(entry)
        ]
        unassigned = Passage.objects.filter(pk__in=untouched.values("passage")).exclude(document__in=self._assigned)
        closed = unassigned.exclude(pk__in=self._open_to_all(unassigned).values("pk"))
        closed = closed.filter(~Q(pk__in=drawn) | Q(document__in=self._in_other_languages))
        return [*lapsed, *closed.values_list("pk", flat=True)[:LOOK_AHEAD]]

    def _further_down(self, leaving: QueueEntry) -> Iterator[QueueEntry]:
        below = Passage.objects.included().filter(
            document=leaving.document, line__gt=leaving.line, rank__lte=leaving.rank, in_sample=True
        )
        below = below.exclude(pk__in=self.lapsed).order_by("line")
        opened = self._readings.in_progress().filter(is_opened=True, passage=OuterRef("pk"))
        begun = next(self._entries(below.filter(Exists(opened)), limit=1), None)
        unread = self._unread(below.filter(line__lt=begun.line) if begun else below)
        if not leaving.is_assigned:
            unread = self._open_to_all(unread)
        yield from filter(self._claims.leave_room_at, self._entries(unread, limit=LOOK_AHEAD))
        if begun:
            yield begun

    def _unread_of_assigned(self) -> Iterator[QueueEntry]:
        return self._walk(self._unread(self._corpus.passages.filter(document__in=self._assigned)), None)

    def _unread_of_others(self) -> Iterator[QueueEntry]:
        entries = self._walk(self._open_to_all(self._unread(self._corpus.passages.all())), self.bookmark)
        if first := next(entries, None):
            self.bookmark = [first.rank, first.number]
            yield from chain([first], entries)

    def _unread(self, passages: PassageQuerySet) -> PassageQuerySet:
        """Those that need a reading, and that the member has not opened."""
        # Written with `in`, since SQLite uses no index for a bare boolean column.
        wanted = passages.visible().filter(is_excluded__in=[False], in_sample__in=[True])
        if not self._corpus.is_sample:  # which is for trying things out, so everybody gets all of it
            wanted = wanted.filter(standing=Passage.Standing.WAITING)
        return wanted.filter(~self._is_opened())

    def _is_opened(self) -> Exists:
        return Exists(Reading.objects.filter(user=self._member.user_id, passage=OuterRef("pk"), is_opened=True))

    def _open_to_all(self, passages: PassageQuerySet) -> PassageQuerySet:
        """Those that are not assigned to the member, and that they may be given all the same."""
        readable = passages.exclude(document__in=self._assigned).exclude(document__in=self._in_other_languages)
        return assignments.without_reserved(readable, self._corpus)

    def _walk(self, passages: PassageQuerySet, start: list[int] | None) -> Iterator[QueueEntry]:
        """From a rank and number on, in ranges that the queue's index can serve."""
        while True:
            ranges = [Q(rank=start[0], number__gte=start[1]), Q(rank__gt=start[0])] if start else [Q()]
            parts = (passages.filter(part).order_by("rank", "number") for part in ranges)
            batch = next(filter(None, (list(self._entries(part, LOOK_AHEAD)) for part in parts)), None)
            if batch is None:
                return
            yield from batch
            start = [batch[-1].rank, batch[-1].number + 1]

    def _entries_in_order(self, ids: list[int], among: PassageQuerySet) -> Iterator[QueueEntry]:
        for few in batched(ids, DRAWN_AT_ONCE):
            entries = {entry.pk: entry for entry in self._entries(among.filter(pk__in=few))}
            yield from (entries[pk] for pk in few if pk in entries)

    def _entries_of(self, readings: ReadingQuerySet) -> Iterator[QueueEntry]:
        passages = Passage.objects.visible().filter(pk__in=readings.values("passage"))
        return self._entries(passages.order_by("rank", "number"))

    def _entries(self, passages: PassageQuerySet, limit: int | None = None) -> Iterator[QueueEntry]:
        is_assigned = Exists(self._assigned.filter(document=OuterRef("document")))
        rows: QuerySet[Any, Any] = passages.annotate(is_assigned=is_assigned, reserved=assignments.reserved_readings())
        return map(QueueEntry._make, rows.values_list(*QueueEntry._fields)[:limit])
