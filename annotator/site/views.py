"""The home page: where someone stopped, and how far each of their corpora has come."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.annotating.practice import is_newcomer
from annotator.annotating.queue import Queue, last_reading
from annotator.annotating.unplaced import own_unplaced
from annotator.corpora.counts import PassageCounts, count_passages
from annotator.models import Annotation, Membership, Reading, Removal
from annotator.questions.comments import Questions
from annotator.questions.inbox import open_inbox
from annotator.web.access import signed_in


@dataclass(frozen=True, slots=True)
class CorpusSummary:
    member: Membership
    passages: PassageCounts  # the whole team's; the rest is the member's own
    finished: int
    annotations: int
    last_reading: Reading | None
    open_questions: int


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    members = Membership.objects.of(user).select_related("corpus").order_by("corpus__is_sample", "corpus__name")
    summaries = [_summarise(member) for member in members]
    stops = [(summary.last_reading, summary.member) for summary in summaries if summary.last_reading]
    latest, latest_member = max(stops, key=lambda stop: stop[0].stopped_at, default=(None, None))
    context = {
        "summaries": summaries,
        "inbox": open_inbox(user),
        "unplaced": own_unplaced(user),
        "is_deactivated": user.memberships.filter(is_active=False).exists(),
        "latest": latest,
        "up_next": Queue(latest_member).first() if latest_member else None,
        "is_newcomer": is_newcomer(user),
        "removed_corpora": Removal.objects.open_to(user).filter(kind=Removal.Kind.CORPUS),
        "needs_corpus": user.is_superuser and all(member.corpus.is_sample for member in members),
    }
    return render(request, "site/home.html", context)


def _summarise(member: Membership) -> CorpusSummary:
    readings = Reading.objects.filter(user=member.user_id, corpus=member.corpus)
    return CorpusSummary(
        member=member,
        passages=count_passages(member.corpus),
        finished=readings.included().finished().count(),
        annotations=Annotation.objects.current().filter(reading__in=readings.included()).count(),
        last_reading=last_reading(member),
        open_questions=Questions(member).listed("open").count() if member.curates else 0,
    )
