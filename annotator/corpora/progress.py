"""How far a corpus and its members have come. These are counts, and show nobody's labels."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max

from annotator.models import Annotation, Corpus, Membership, Passage, Reading


@dataclass(frozen=True, slots=True)
class CorpusTally:
    waiting: int
    read: int
    excluded: int
    outside_sample: int

    @property
    def wanted(self) -> int:
        return self.waiting + self.read


@dataclass(frozen=True, slots=True)
class MemberTally:
    member: Membership
    finished: int
    skipped: int
    annotations: int
    last_at: datetime | None


def tally_corpus(corpus: Corpus) -> CorpusTally:
    groups = corpus.passages.visible().values_list("standing", "is_excluded", "in_sample").annotate(Count("pk"))
    counts = dict.fromkeys(("waiting", "read", "excluded", "outside_sample"), 0)
    for standing, is_excluded, in_sample, count in groups:
        state = "waiting" if standing == Passage.Standing.WAITING else "read"
        counts["excluded" if is_excluded else state if in_sample else "outside_sample"] += count
    outdated = Passage.objects.filter(gold_is_outdated=True, corpus=corpus, is_excluded=False, in_sample=True)
    read_but_outdated = outdated.filter(finished_readings__gte=corpus.readings_required).count()
    counts["waiting"] -= read_but_outdated
    counts["read"] += read_but_outdated
    return CorpusTally(**counts)


def tally_members(corpus: Corpus) -> list[MemberTally]:
    counts: Counter[tuple[int, str]] = Counter()
    times = defaultdict(list)
    for user, status, count, at in corpus.readings.values_list("user", "status").annotate(
        Count("pk"), Max("updated_at")
    ):
        counts[user, status] = count
        times[user].append(at)
    made = Annotation.objects.current().filter(reading__corpus=corpus)
    annotations = dict(made.values_list("user").annotate(Count("pk")))
    return [
        MemberTally(
            member,
            counts[member.user_id, Reading.Status.FINISHED],
            counts[member.user_id, Reading.Status.SKIPPED],
            annotations.get(member.user_id, 0),
            max(times[member.user_id], default=None),
        )
        for member in corpus.memberships.select_related("user").order_by("-is_active", "user__username")
    ]
