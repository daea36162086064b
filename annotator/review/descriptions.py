"""Decisions in plain words, and the lines that go with them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import prefetch_related_objects
from django.urls import reverse
from django.utils.safestring import SafeString

from annotator.checking.history import judgement_of, scope_of
from annotator.checking.records import Judgement, Name, Rule, Scope
from annotator.checking.reviewed_lines import visible_to
from annotator.formats.report import counted
from annotator.models import Corpus, Flag, Membership, Passage, ReviewedLine, Source, TermDecision, Verdict
from annotator.models.passages import PassageQuerySet
from annotator.review.names import ReviewProgress
from annotator.web.highlights import Highlight, excerpt
from ontology.grouping import group_by_key
from ontology.release import Release


class QuotedLine(NamedTuple):
    passage: Passage
    excerpt: SafeString
    is_exception: bool = False
    instead: str = ""  # what an exception is, if the reviewer said


def concept_in_words(concept: str, label: str) -> str:
    return f"{label} ({concept})".strip() if concept else "no suitable concept"


def judgement_in_words(name: Name, judgement: Judgement, label: str) -> str:
    if judgement.verdict == Verdict.OPEN:
        return "Undecided again"
    if judgement.verdict == Verdict.NONE:
        return "Not a disease"
    concept = concept_in_words(judgement.concept, label)
    if not judgement.concept:
        parts = ["A disease with no suitable concept"]
    elif name.source == Source.SUGGESTED and judgement.concept == name.suggested:
        parts = [f"Right: {concept}"]
    else:
        parts = [f"Linked to {concept}"]
    if judgement.broader is not None:
        parts.append("the concept is broader than the name" if judgement.broader else "the concept is not broader")
    for form, flag in sorted(judgement.flags.items()):
        flagged = "not flagged" if flag == Flag.NONE else flag
        parts.append(f"“{form}” is {flagged}" if form else flagged)
    for words, side, end in ((judgement.words_before, "before", "first"), (judgement.words_after, "after", "last")):
        if words > 0:
            parts.append(f"the span takes in {counted(words, 'word')} {side} it")
        elif words < 0:
            parts.append(f"the span leaves out its {end} {'word' if words == -1 else f'{-words} words'}")
    return "; ".join(parts)


def decision_in_words(decision: TermDecision) -> str:
    return judgement_in_words(scope_of(decision).name, judgement_of(decision), decision.label)


def rule_in_words(rule: Rule, name: Name) -> str:
    """As it bears on a name that it reaches, which need not be the one that it was made for."""
    return judgement_in_words(name, rule.judgement, rule.label)


def part_in_words(scope: Scope) -> str:
    """Empty for a whole name."""
    sides = [f"after “{scope.before}”"] if scope.before else []
    sides += [f"before “{scope.after}”"] if scope.after else []
    return " and ".join(sides)


def origin_in_words(name: Name, release: Release) -> str:
    if name.source == Source.ADDED:
        return "added from a search of the text"
    concept = release.get(name.suggested)
    named = concept.label if concept else concept_in_words(name.suggested, "")
    if name.source == Source.DROPPED:
        return f"dropped by the linker, whose best guess was {named}"
    return f"suggested as {named}"


def shares_in_words(progress: ReviewProgress) -> dict[str, str]:
    """For `review/progress.html`."""
    return {
        "checked_share": _percentage(progress.checked, progress.suggestions),
        "forecast_share": _percentage(progress.checked + progress.next_checked, progress.suggestions),
    }


def _percentage(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    percent = 100 * part // max(whole, 1)
    return "under 1%" if part and not percent else f"{percent}%"


def deciding_url(corpus_id: int, scope: Scope, text: str, filter_query: str = "") -> str:
    """The deciding page, beginning at this name or part."""
    start = scope.name._asdict() | {"before": scope.before, "after": scope.after, "text": text}
    start = {key: value for key, value in start.items() if value}
    query = "&".join(filter(None, [filter_query, urlencode(start)]))
    return f"{reverse('review_names', args=[corpus_id])}?{query}"


def load_people(decisions: Sequence[TermDecision]) -> None:
    prefetch_related_objects(decisions, "user", "withdrawn_by")


def quotable_passages(corpus: Corpus) -> PassageQuerySet:
    return corpus.passages.included().assisted()


def lines_of(viewer: Membership, decisions: Collection[TermDecision]) -> dict[int, list[ReviewedLine]]:
    """By decision, exceptions first. The lead may have made a passage unassisted since, and it is then left out."""
    lines = ReviewedLine.objects.filter(decision__in=decisions, passage__in=quotable_passages(viewer.corpus))
    ordered = lines.select_related("passage__document", "decision").order_by("-is_exception", "pk")
    return group_by_key((line.decision_id, line) for line in visible_to(viewer.user, ordered))


def quoted(line: ReviewedLine) -> QuotedLine:
    """Whoever shows it records the help."""
    words = excerpt(line.passage.text, [Highlight(line.start, line.end, "found")])
    instead = concept_in_words(line.concept, line.label) if line.concept else ""
    return QuotedLine(line.passage, words, line.is_exception, instead)
