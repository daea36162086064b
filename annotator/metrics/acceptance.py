"""What experts did with the suggestions that they answered, in finished readings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator.metrics.figures import CountsByDocument, Figure, Ratio
from annotator.metrics.run_scoring import RunScorer
from annotator.models import Annotation, Coverage, Rejection, Suggestion
from linking.spans import LinkedSpan

UNANSWERED = "No suggestion of this run was accepted, corrected or rejected in a finished reading."
ACCEPTANCE_RATIOS = (
    Ratio("acceptance_rate", "accepted", ("answered",), UNANSWERED),
    Ratio("correction_rate", "corrected", ("answered",), UNANSWERED),
    Ratio("rejection_rate", "rejected", ("answered",), UNANSWERED),
)


@dataclass(frozen=True, slots=True)
class AnswerCounts:
    accepted: int = 0
    corrected: int = 0
    rejected: int = 0
    answered: int = 1


class AnsweredSuggestion(NamedTuple):
    passage: int
    expert: str
    span: LinkedSpan
    answer: str  # "accepted", "corrected" or "rejected"


def acceptance_figures(scorer: RunScorer) -> dict[str, Figure]:
    counts = CountsByDocument(AnswerCounts)
    for suggestion in answered_suggestions(scorer):
        document = scorer.data.passages[suggestion.passage].document
        counts.add(document, AnswerCounts(**{suggestion.answer: 1}))
    return counts.figures(ACCEPTANCE_RATIOS)


def answered_suggestions(scorer: RunScorer) -> Iterator[AnsweredSuggestion]:
    """Once for each expert who answered, by passage, expert and offsets."""
    scored = {passage.pk for passage in scorer.passages}
    namespaces = scorer.data.corpora[scorer.run.corpus_id].namespaces
    for (passage, expert, start, end, concept), answer in sorted(_answers(scorer).items()):
        if passage in scored and scorer.data.scope.within((concept,), namespaces):
            span = LinkedSpan(start, end, concepts=(concept,) if concept else ())
            yield AnsweredSuggestion(passage, expert, span, answer)


def _answers(scorer: RunScorer) -> dict[tuple[Any, ...], str]:
    """An annotation made from a suggestion outweighs its rejection."""
    rejected = _rejections(scorer).values_list("passage", "user__username", "start", "end", "concept")
    answers = dict.fromkeys(rejected, "rejected")
    taken = Annotation.objects.current().filter(reading__in=scorer.data.readings, suggestion__run=scorer.run)
    suggested = ("suggestion__start", "suggestion__end", "suggestion__concept")
    canonical = scorer.data.scope.canonical
    for row in taken.values_list("passage", "user__username", *suggested, "start", "end", "concept").iterator():
        key = row[:5]
        _, _, suggested_start, suggested_end, suggested_concept, start, end, concept = row
        if (start, end, canonical(concept)) == (suggested_start, suggested_end, canonical(suggested_concept)):
            answers[key] = "accepted"
        elif answers.get(key) != "accepted":
            answers[key] = "corrected"
    return answers


def _rejections(scorer: RunScorer) -> QuerySet[Any]:
    """A rejection names no run. It goes to the one that would have been shown then, of those that proposed it."""
    same = {name: OuterRef(name) for name in ("passage", "start", "end", "concept")}
    proposals = Suggestion.objects.filter(**same, run__corpus=scorer.run.corpus_id, run__started_at__lte=OuterRef("at"))
    chosen = proposals.filter(run=F("run__corpus__shown_run")).values("run")[:1]
    held = Exists(Coverage.objects.filter(passage=OuterRef("passage"), run=OuterRef("run"), is_held=True))
    newest = proposals.filter(run__is_external=False).order_by(held, "-run_id").values("run")[:1]
    finished = scorer.data.readings.filter(passage=OuterRef("passage"), user=OuterRef("user"))
    rejections = Rejection.objects.current().filter(Exists(finished))
    return rejections.alias(run=Coalesce(Subquery(chosen), Subquery(newest))).filter(run=scorer.run.pk)
