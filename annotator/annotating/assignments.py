"""Who is to read which document.

Each assignee has one reading of each of the document's passages reserved, until they finish or skip it. Readings that
are not reserved go to any member who reads the document's language. The sample corpus goes to everyone.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import LessThan

from annotator.models import Assignment, Corpus, Membership, Passage, Reading, User
from annotator.models.corpora import MembershipQuerySet
from annotator.models.documents import DocumentQuerySet
from annotator.models.passages import PassageQuerySet

BATCH = 1000  # documents a transaction


def assign(corpus: Corpus, documents: DocumentQuerySet, members: Sequence[Membership]) -> int:
    """Return how many documents gained an assignee. One who only curated now has a queue, and is blind to it."""
    changed = 0
    for ids in _batches(corpus, documents):
        with transaction.atomic():
            _lock_queue(corpus)
            known = set(Assignment.objects.filter(document__in=ids).values_list("document", "member"))
            new = [(pk, member.pk) for pk in ids for member in members if (pk, member.pk) not in known]
            Assignment.objects.bulk_create(Assignment(document_id=pk, member_id=member) for pk, member in new)
            for member in members:
                member.take_passages()
            corpus.rewind_queue()
        changed += len({pk for pk, _ in new})
    return changed


def take_back(corpus: Corpus, documents: DocumentQuerySet, members: Sequence[Membership]) -> int:
    """Return how many documents lost an assignee. Their readings stay."""
    changed = 0
    for ids in _batches(corpus, documents):
        with transaction.atomic():
            _lock_queue(corpus)
            ending = Assignment.objects.filter(document__in=ids, member__in=members)
            changed += ending.values("document").distinct().count()
            ending.delete()
            corpus.rewind_queue()
    return changed


@transaction.atomic
def set_languages(user: User, codes: Collection[str]) -> None:
    """They hold in every corpus. None means any."""
    for corpus in Corpus.objects.filter(memberships__user=user).order_by("pk"):
        _lock_queue(corpus)
    user.languages = sorted(set(codes))
    User.objects.filter(pk=user.pk).update(languages=user.languages)
    user.memberships.update(bookmark=None)


def documents_assigned_to(member: Membership) -> QuerySet[Any, Any]:
    return Assignment.objects.filter(member=member).values("document")


def documents_in_other_languages(member: Membership) -> DocumentQuerySet:
    """Those in a language that the member does not read, and that are not assigned to them all the same."""
    documents = member.corpus.documents.visible()
    if not member.user.languages or member.corpus.is_sample:
        return documents.none()
    return documents.exclude(language__in=["", *member.user.languages]).exclude(pk__in=documents_assigned_to(member))


def reserved_readings() -> Subquery:
    """For a passage: how many of its document's assignees have still to read it."""
    done = _ended_readings().filter(user=OuterRef("member__user"), passage=OuterRef(OuterRef("pk")))
    return _count(Assignment.objects.in_force().filter(~Exists(done), document=OuterRef("document")))


def without_reserved(passages: PassageQuerySet, corpus: Corpus) -> PassageQuerySet:
    """Without those whose missing readings are all reserved for assignees."""
    assignments = Assignment.objects.in_force().filter(member__corpus=corpus)
    if corpus.is_sample or not assignments.exists():
        return passages
    required = corpus.readings_required
    # The last filter decides alone. This one needs only the queue's index, which is far quicker over many passages.
    fully_assigned = assignments.values("document").alias(count=Count("pk")).filter(count__gte=required)
    skips = corpus.readings.filter(user__in=corpus.memberships.values("user"), status=Reading.Status.SKIPPED)
    passages = passages.filter(~Q(document__in=fully_assigned) | Q(pk__in=skips.values("passage")))
    has_room = Q(reservations=0) | Q(reservations__lt=required - F("finished_readings"))
    return passages.alias(reservations=reserved_readings()).filter(has_room)


def readers_of(corpus: Corpus) -> MembershipQuerySet:
    """The members who are given passages."""
    return corpus.memberships.filter(is_active=True, takes_passages=True, user__in=User.objects.able_to_sign_in())


def documents_short_of_readers(corpus: Corpus) -> DocumentQuerySet:
    """Those with a waiting passage that can't get its readings, as too few members read their language or have them."""
    documents = corpus.documents.visible()
    if corpus.is_sample:
        return documents.none()
    stated = dict(readers_of(corpus).values_list("pk", "user__languages"))
    languages_by_readers: dict[tuple[int, ...], list[str]] = {}
    for language in documents.order_by().values_list("language", flat=True).distinct():
        able = tuple(pk for pk, codes in stated.items() if not language or not codes or language in codes)
        if len(able) < corpus.readings_required:
            languages_by_readers.setdefault(able, []).append(language)
    short = Q(pk__in=[])
    for able, languages in languages_by_readers.items():
        short |= Q(language__in=languages) & _lacks_readers(corpus, stated.keys(), able)
    return documents.filter(short)


def _lacks_readers(corpus: Corpus, readers: Collection[int], reading_its_language: Collection[int]) -> Q:
    """For filtering documents. The first test is only the quicker, for those with enough assignees."""

    def able_to_read(document: OuterRef) -> MembershipQuerySet:
        is_assigned = Exists(Assignment.objects.filter(member=OuterRef("pk"), document=OuterRef(document)))
        return Membership.objects.filter(Q(pk__in=reading_its_language) | is_assigned, pk__in=list(readers))

    required = corpus.readings_required
    done = _ended_readings().filter(user=OuterRef("user"), passage=OuterRef(OuterRef("pk")))
    to_come = _count(able_to_read(OuterRef("document")).filter(~Exists(done)))
    waiting = Passage.objects.included().filter(document=OuterRef("pk"), in_sample=True)
    stuck = waiting.filter(finished_readings__lt=required - to_come)
    return Q(LessThan(_count(able_to_read(OuterRef("pk"))), required)) & Q(Exists(stuck))


def _ended_readings() -> QuerySet[Reading]:
    return Reading.objects.exclude(status=Reading.Status.IN_PROGRESS)


def _count(rows: QuerySet[Any]) -> Subquery:
    # Django's `Count` would group the rows, and give nothing where there are none.
    return Subquery(rows.order_by().values(count=Func("pk", function="COUNT", output_field=IntegerField())))


def _batches(corpus: Corpus, documents: DocumentQuerySet) -> Iterator[list[int]]:
    """All are listed first, since the choice may depend on the assignments that are about to change."""
    ids = list(documents.visible().filter(corpus=corpus).values_list("pk", flat=True))
    for first in range(0, len(ids), BATCH):
        yield ids[first : first + BATCH]


def _lock_queue(corpus: Corpus) -> None:
    """As a claim does, so that none stores a bookmark that it found by the old assignments."""
    list(Corpus.objects.select_for_update(no_key=True).filter(pk=corpus.pk).values("pk"))
