"""What experts did with the suggestions that they answered, in finished readings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Subquery
from django.db.models.functions import Coalesce

from annotator.metrics.campaign import Campaign
from annotator.metrics.figures import Figure, Measure, Tally
from annotator.metrics.judging import JudgedRun
from annotator.models import Annotation, Rejection, Run, Suggestion

UNANSWERED = "No suggestion of this run was accepted, corrected or rejected in a finished reading."
MEASURES = (
    Measure("acceptance_rate", "accepted", ("answered",), UNANSWERED),
    Measure("correction_rate", "corrected", ("answered",), UNANSWERED),
    Measure("rejection_rate", "rejected", ("answered",), UNANSWERED),
)


@dataclass(frozen=True, slots=True)
class Answers:
    accepted: int = 0
    corrected: int = 0
    rejected: int = 0
    answered: int = 1


class Offer(NamedTuple):
    """One suggestion before one expert."""

    passage: int
    expert: str
    start: int
    end: int
    concept: str


def acceptance(judged: JudgedRun) -> dict[str, Figure]:
    tally = Tally(Answers)
    for offer, answer in answers(judged):
        tally.add(judged.campaign.passages[offer.passage].document, Answers(**{answer: 1}))
    return tally.figures(MEASURES)


def answers(judged: JudgedRun) -> Iterator[tuple[Offer, str]]:
    """Each is accepted, corrected or rejected. An annotation made from a suggestion outweighs its rejection."""
    run, campaign, canonical = judged.run, judged.campaign, judged.concepts.canonical
    found = dict.fromkeys(_rejected(run, campaign), "rejected")
    taken = Annotation.objects.current().filter(reading__in=campaign.readings, suggestion__run=run)
    offered = ("passage", "user__username", "suggestion__start", "suggestion__end", "suggestion__concept")
    for *values, start, end, concept in taken.values_list(*offered, "start", "end", "concept").iterator():
        offer = Offer(*values)
        if (start, end, canonical(concept)) == (offer.start, offer.end, canonical(offer.concept)):
            found[offer] = "accepted"
        elif found.get(offer) != "accepted":
            found[offer] = "corrected"
    scored, namespaces = {passage.pk for passage in judged.passages}, campaign.corpora[run.corpus_id].namespaces
    for offer, answer in found.items():
        if offer.passage in scored and judged.concepts.within((offer.concept,), namespaces):
            yield offer, answer


def _rejected(run: Run, campaign: Campaign) -> list[Offer]:
    """A rejection names no run. It goes to the one that would have been shown then, of those that proposed it."""
    same = {name: OuterRef(name) for name in ("passage", "start", "end", "concept")}
    proposals = Suggestion.objects.filter(**same, run__started_at__lte=OuterRef("at"))
    chosen = proposals.filter(run=F("run__corpus__shown_run")).values("run")[:1]
    newest = proposals.filter(run__is_external=False).order_by("-run_id").values("run")[:1]
    finished = campaign.readings.filter(passage=OuterRef("passage"), user=OuterRef("user"))
    rejections = Rejection.objects.current().filter(Exists(finished))
    blamed = rejections.alias(run=Coalesce(Subquery(chosen), Subquery(newest))).filter(run=run.pk)
    return list(map(Offer._make, blamed.values_list("passage", "user__username", "start", "end", "concept")))
