"""The home page: where someone stopped, and how far each of their corpora has come."""

from dataclasses import dataclass

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.corpora.progress import CorpusTally, tally_corpus
from annotator.models import Annotation, Membership, Reading
from annotator.web.access import signed_in


@dataclass(frozen=True, slots=True)
class Shelf:
    member: Membership
    tally: CorpusTally
    finished: int
    annotations: int
    last: Reading | None


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    members = Membership.objects.of(user).select_related("corpus").order_by("corpus__is_sample", "corpus__name")
    shelves = [_shelf(member) for member in members]
    latest = max(filter(None, (shelf.last for shelf in shelves)), key=lambda last: last.updated_at, default=None)
    context = {
        "shelves": shelves,
        "is_deactivated": user.memberships.filter(is_active=False).exists(),
        "latest": latest,
        "is_newcomer": not any(shelf.finished for shelf in shelves),
        "needs_corpus": user.is_superuser and all(shelf.member.corpus.is_sample for shelf in shelves),
    }
    return render(request, "site/home.html", context)


def _shelf(member: Membership) -> Shelf:
    readings = Reading.objects.filter(user=member.user_id, corpus=member.corpus)
    counts = dict(readings.values_list("status").annotate(Count("pk")))
    annotations = Annotation.objects.current().filter(reading__in=readings).count()
    last = readings.filter(pk__in=readings.order_by("-updated_at").values("pk")[:1]).first()
    return Shelf(member, tally_corpus(member.corpus), counts.get(Reading.Status.FINISHED, 0), annotations, last)
