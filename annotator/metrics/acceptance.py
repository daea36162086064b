"""What experts did with the suggestions that they answered, in finished readings."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Subquery
from django.db.models.functions import Coalesce

from annotator.metrics.campaign import Campaign
from annotator.metrics.figures import Figure, Measure, Tally
from annotator.models import Annotation, Rejection, Run, Suggestion
from linking.scoring import ratio

ANSWERED = Measure(
    "acceptance_rate",
    (),
    ("accepted", "corrected", "rejected"),
    "No suggestion of this run was accepted, corrected or rejected in a finished reading.",
)


@dataclass(frozen=True, slots=True)
class Answers:
    accepted: int = 0
    corrected: int = 0
    rejected: int = 0

    @property
    def acceptance_rate(self) -> float | None:
        return ratio(self.accepted, self.accepted + self.corrected + self.rejected)


def acceptance_rate(run: Run, campaign: Campaign, scored: Collection[int]) -> Figure:
    tally = Tally(Answers)
    for passage, answer in answers(run, campaign, scored):
        tally.add(campaign.passages[passage].document, answer)
    return tally.figures([ANSWERED])[ANSWERED.name]


def answers(run: Run, campaign: Campaign, scored: Collection[int]) -> Iterator[tuple[int, Answers]]:
    """One for each expert and suggestion, with its passage. An annotation made from it outweighs a rejection."""
    found = dict.fromkeys(_rejected(run, campaign), Answers(rejected=1))
    taken = Annotation.objects.current().filter(reading__in=campaign.readings, suggestion__run=run)
    proposal = ("suggestion__start", "suggestion__end", "suggestion__concept")
    canonical = campaign.concepts.canonical
    for row in taken.values_list("passage", "user", *proposal, "start", "end", "concept").iterator():
        key, (start, end, concept) = row[:5], row[5:]
        if (start, end, canonical(concept)) == (key[2], key[3], canonical(key[4])):
            found[key] = Answers(accepted=1)
        elif key not in found or found[key].rejected:
            found[key] = Answers(corrected=1)
    namespaces = campaign.corpora[run.corpus_id].namespaces
    for (passage, _, _, _, concept), answer in found.items():
        if passage in scored and campaign.concepts.within((concept,), namespaces):
            yield passage, answer


def _rejected(run: Run, campaign: Campaign) -> list[tuple[int, int, int, int, str]]:
    """A rejection names no run. It goes to the one that would have been shown then, of those that proposed it."""
    same = {name: OuterRef(name) for name in ("passage", "start", "end", "concept")}
    proposals = Suggestion.objects.filter(**same, run__started_at__lte=OuterRef("at"))
    chosen = proposals.filter(run=F("run__corpus__shown_run")).values("run")[:1]
    newest = proposals.filter(run__is_external=False).order_by("-run_id").values("run")[:1]
    finished = campaign.readings.filter(passage=OuterRef("passage"), user=OuterRef("user"))
    rejections = Rejection.objects.current().filter(Exists(finished))
    blamed = rejections.alias(run=Coalesce(Subquery(chosen), Subquery(newest))).filter(run=run.pk)
    return list(blamed.values_list("passage", "user", "start", "end", "concept"))
