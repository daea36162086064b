"""How far a corpus and its members have come. These are counts, and show nobody's labels."""

from dataclasses import dataclass
from datetime import datetime

from django.db import connection
from django.db.models import Count, Max, Q

from annotator.models import Annotation, Corpus, Membership, Passage, Reading, User, word_index


@dataclass(slots=True)
class PassageCounts:
    waiting: int = 0
    read: int = 0
    excluded: int = 0
    outside_sample: int = 0

    @property
    def wanted(self) -> int:
        return self.waiting + self.read


@dataclass(frozen=True, slots=True)
class MemberCounts:
    member: Membership
    annotations: int
    finished: int = 0
    skipped: int = 0
    last_at: datetime | None = None


def count_passages(corpus: Corpus) -> PassageCounts:
    """The largest group is never gone through: it is what the others leave of the stored total."""
    # Written with `in`, since SQLite uses no index for a bare boolean column.
    passages = corpus.passages.visible().filter(standing__in=Passage.Standing.values)
    included = passages.filter(is_excluded__in=[False])
    total = word_index.count_included(connection, corpus.pk)
    if corpus.sample_size is None:
        wanted = total - included.filter(in_sample__in=[False]).count()
    else:
        wanted = included.filter(in_sample__in=[True]).count()
    have_readings = corpus.passages.visible().filter(standing__in=[Passage.Standing.DISPUTED, Passage.Standing.GOLD])
    read = have_readings.filter(is_excluded__in=[False], in_sample__in=[True]).count()
    excluded = passages.filter(is_excluded__in=[True]).count()
    counts = PassageCounts(waiting=wanted - read, read=read, excluded=excluded, outside_sample=total - wanted)
    if not Passage.objects.filter(gold_is_outdated=True).exists():  # one look at an index, unlike the count below
        return counts
    outdated = Passage.objects.filter(gold_is_outdated=True, corpus=corpus, is_excluded=False, in_sample=True)
    read_but_outdated = outdated.filter(finished_readings__gte=corpus.readings_required).count()
    counts.waiting -= read_but_outdated
    counts.read += read_but_outdated
    return counts


def count_members_work(corpus: Corpus, only: User | None = None) -> list[MemberCounts]:
    """Work on excluded passages is not counted."""
    whose = Q(user=only) if only else Q()
    rows = corpus.readings.filter(whose).values("user")
    rows = rows.annotate(
        finished=Count("pk", filter=Q(status=Reading.Status.FINISHED, passage__is_excluded=False)),
        skipped=Count("pk", filter=Q(status=Reading.Status.SKIPPED, passage__is_excluded=False)),
        last_at=Max("updated_at"),
    )
    readings = {row["user"]: (row["finished"], row["skipped"], row["last_at"]) for row in rows}
    current = Annotation.objects.current().filter(whose, reading__corpus=corpus, passage__is_excluded=False)
    annotations = dict(current.values_list("user").annotate(Count("pk")))
    return [
        MemberCounts(member, annotations.get(member.user_id, 0), *readings.get(member.user_id, ()))
        for member in corpus.memberships.filter(whose).select_related("user").order_by("-is_active", "user__username")
    ]
