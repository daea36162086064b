"""Which passage an expert reads next.

A reading in progress is a claim on one of the passage's required readings, until it is abandoned.
`PassageQuerySet.labels_visible_to` keeps curators blind to everything that can be handed out here.
"""

from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, islice
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Q, When
from django.utils import timezone

from annotator.annotating import actions
from annotator.models import Corpus, Membership, Passage, Reading, User
from annotator.models.passages import PassageQuerySet, ReadingQuerySet

ABANDONED_AFTER = timedelta(hours=1)
# How many free passages are looked through for a document that other experts are not already working down.
LOOK_AHEAD = 300


class QueueEntry(NamedTuple):
    pk: int
    document: int
    line: int
    rank: int
    number: int
    finished_readings: int


class Claims:
    """The readings that other members have under way."""

    def __init__(self, member: Membership) -> None:
        self._corpus = member.corpus
        others = member.corpus.memberships.filter(is_active=True).exclude(pk=member.pk)
        live = Reading.objects.in_progress().filter(
            user__in=others.values("user"), corpus=member.corpus, updated_at__gt=timezone.now() - ABANDONED_AFTER
        )
        self._by_document: dict[int, list[tuple[int, int]]] = {}
        for document, line, user in live.values_list("passage__document", "passage__line", "user"):
            self._by_document.setdefault(document, []).append((line, user))

    def leave_room_at(self, entry: QueueEntry) -> bool:
        return self._room(entry, {user for line, user in self._near(entry) if line == entry.line})

    def will_leave_room_at(self, entry: QueueEntry) -> bool:
        """Even once those who are higher up the same document have come down to it."""
        return self._room(entry, {user for line, user in self._near(entry) if line <= entry.line})

    def _near(self, entry: QueueEntry) -> list[tuple[int, int]]:
        return self._by_document.get(entry.document, [])

    def _room(self, entry: QueueEntry, readers: set[int]) -> bool:
        return self._corpus.is_sample or entry.finished_readings + len(readers) < self._corpus.readings_required


def in_queue_order(passages: PassageQuerySet) -> PassageQuerySet:
    """What experts will reach first, first; then what has its readings, is outside the sample, or is excluded."""
    has_readings = Case(When(standing=Passage.Standing.WAITING, then=0), default=1)
    return passages.order_by("is_excluded", "-in_sample", has_readings, "corpus_id", "rank", "number")


@transaction.atomic
def next_passage(user: User, corpus: Corpus, after: Passage | None = None) -> Passage | None:
    """Claim the passage to read on leaving `after` or, with none, on coming back. None when nothing is left."""
    # One claim at a time in a corpus. SQLite's write lock does the same.
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    member = Membership.objects.of(user).filter(corpus=corpus).first()
    if member is None:
        raise PermissionDenied
    member.corpus = corpus
    entry = next(_candidates(member, after), None)
    if entry is None:
        return None
    passage = corpus.passages.select_related("document").get(pk=entry.pk)
    actions.start_or_resume(user, passage)
    return passage


def _candidates(member: Membership, after: Passage | None) -> Iterator[QueueEntry]:
    """Best first: the rest of the document, their own unfinished passages, then a new document."""
    claims = Claims(member)  # before any passage is read, so that a reading finished meanwhile is not missed
    _drop_overtaken(member, claims)
    readings = Reading.objects.filter(user=member.user_id, corpus=member.corpus)
    begun = readings.in_progress().filter(passage__is_excluded=False, passage__in_sample=True)
    if after is None:
        yield from _entries_of(begun.order_by("-updated_at"))
        last = readings.finished().order_by("-updated_at").first()
        if last:
            yield from _further_down(member, last.passage, claims)
    else:
        yield from _further_down(member, after, claims)
        begun = begun.exclude(passage=after).order_by("passage__rank", "passage__number")
        # Someone who leaves passages unfinished must move on, not be sent back and forth between two of them.
        moving_on = readings.in_progress().filter(passage=after).exists()
        here = (after.rank, after.number or 0)
        yield from (entry for entry in _entries_of(begun) if not moving_on or (entry.rank, entry.number) > here)
    leaving = after.pk if after else None
    free = (entry for entry in _unread(member) if entry.pk != leaving and claims.leave_room_at(entry))
    nearest = list(islice(free, LOOK_AHEAD))
    yield from chain(filter(claims.will_leave_room_at, nearest), nearest, _entries_of(begun))


def _drop_overtaken(member: Membership, claims: Claims) -> None:
    """Forget abandoned claims that hold no work, where others have since taken up the readings."""
    stale = Reading.objects.untouched().filter(
        user=member.user_id, corpus=member.corpus, updated_at__lte=timezone.now() - ABANDONED_AFTER
    )
    overtaken = [entry.pk for entry in _entries_of(stale, limit=LOOK_AHEAD) if not claims.leave_room_at(entry)]
    if overtaken:
        actions.drop_claims(stale.filter(passage__in=overtaken))
        _bookmark(member, None)


def _further_down(member: Membership, passage: Passage, claims: Claims) -> Iterator[QueueEntry]:
    theirs = Reading.objects.filter(user=member.user_id, passage=OuterRef("pk"))
    below = Passage.objects.visible().filter(
        Exists(theirs.in_progress()) | (_short_of_readings(member.corpus) & ~Exists(theirs)),
        document=passage.document_id,
        line__gt=passage.line,
        rank__lte=passage.rank,
        is_excluded=False,
        in_sample=True,
    )
    rows = below.annotate(begun=Exists(theirs)).order_by("line").values_list(*QueueEntry._fields, "begun")
    for *fields, begun in rows[:LOOK_AHEAD]:
        if begun or claims.leave_room_at(QueueEntry(*fields)):
            yield QueueEntry(*fields)


def _unread(member: Membership) -> Iterator[QueueEntry]:
    """The queue without what they have read. Their bookmark saves walking through all that again."""
    theirs = Reading.objects.filter(user=member.user_id, passage=OuterRef("pk"))
    # Written with `in`, since SQLite uses no index for a bare boolean column.
    wanted = member.corpus.passages.visible().filter(_short_of_readings(member.corpus), is_excluded__in=[False])
    unread = wanted.filter(~Exists(theirs), in_sample__in=[True])
    entries = _walk(unread, member.bookmark)
    first = next(entries, None)
    if first:
        _bookmark(member, [first.rank, first.number])
        yield from chain([first], entries)


def _walk(passages: PassageQuerySet, start: list[int] | None) -> Iterator[QueueEntry]:
    """From a rank and number on, in ranges that the queue's index can serve."""
    while True:
        ranges = [Q(rank=start[0], number__gte=start[1]), Q(rank__gt=start[0])] if start else [Q()]
        batches = (passages.filter(part).order_by("rank", "number").values_list(*QueueEntry._fields) for part in ranges)
        batch = next(filter(None, (list(rows[:LOOK_AHEAD]) for rows in batches)), None)
        if batch is None:
            return
        yield from map(QueueEntry._make, batch)
        last = QueueEntry(*batch[-1])
        start = [last.rank, last.number + 1]


def _short_of_readings(corpus: Corpus) -> Q:
    """The sample corpus is for trying things out, so everybody gets all of it."""
    return Q() if corpus.is_sample else Q(standing=Passage.Standing.WAITING)


def _entries_of(readings: ReadingQuerySet, limit: int | None = None) -> Iterator[QueueEntry]:
    return map(QueueEntry._make, readings.values_list(*(f"passage__{name}" for name in QueueEntry._fields))[:limit])


def _bookmark(member: Membership, entry: list[int] | None) -> None:
    if member.bookmark != entry:
        member.bookmark = entry
        member.save(update_fields=["bookmark"])
