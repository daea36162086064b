"""The help that an expert gets with a passage. Pages and the API get it only here, and it is recorded here."""

from collections import defaultdict
from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from itertools import chain

import pydantic.dataclasses

from annotator.annotating import hints
from annotator.annotating.exposure import BATCH, record_exceptions_shown, record_help
from annotator.annotating.intervals import Intervals
from annotator.checking.records import Rule
from annotator.checking.reviewed_lines import ReviewedLines
from annotator.checking.rules import Rules
from annotator.formats.annotations.kinds import UNLABELLED
from annotator.models import Corpus, Flag, Help, Membership, Passage, Suggestion, User
from annotator.models.spans import span_values, term_of
from linking.spans import RECORD_CONFIG, Candidate, Prediction
from ontology.concept import namespace_of
from ontology.grouping import batched

SUGGESTION_COLUMNS = [field.attname for field in Suggestion._meta.fields if field.name != "trail"]


@pydantic.dataclasses.dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class Proposal(Prediction):
    """A run's suggestion or, with no `suggestion` id and no confidence, a personal hint."""

    confidence: float | None = None  # type: ignore[assignment]
    suggestion: int | None = None
    rejected: bool = False


@dataclass(frozen=True, slots=True)
class Assistance:
    proposals: tuple[Proposal, ...] = ()
    others_spans: tuple[tuple[int, int], ...] = ()


def assist(user: User, passage: Passage, *, proposals: bool) -> Assistance:
    """What the corpus allows for this passage. `proposals` is whether they are wanted: switched on, or asked for."""
    if passage.is_unassisted:
        return Assistance()
    offered = _proposals(user, passage) if proposals and allows_hints(passage) else []
    spans: list[tuple[int, int]] = []
    if passage.corpus.others_spans == Corpus.OthersSpans.UNLABELLED:
        others = passage.annotations.filter(removed=False).exclude(user=user).exclude(entity_type=UNLABELLED)
        spans = list(others.order_by("start", "end").values_list("start", "end").distinct())
    kinds = {Help.SUGGESTIONS if proposal.suggestion else Help.HINTS for proposal in offered}
    record_help(user, [passage.pk], kinds | ({Help.OTHERS} if spans else set()))
    return Assistance(tuple(offered), tuple(spans))


def allows_hints(passage: Passage) -> bool:
    return not passage.is_unassisted and passage.corpus.suggestions != Corpus.Suggestions.NEVER


def search_hints(user: User, query: str, passage: Passage | None) -> list[hints.EarlierLink]:
    """The concepts to put first in a search made from this passage."""
    if passage is None or not allows_hints(passage):
        return []
    earlier_links = hints.earlier_links_for(user, query, passage)
    if earlier_links:
        record_help(user, [passage.pk], [Help.HINTS])
    return earlier_links


def team_names(member: Membership, query: str, passage: Passage | None) -> list[Rule]:
    """The decisions that link this name, the whole before its parts. Away from a passage, only reviewers get them."""
    if not (member.reviews if passage is None else allows_hints(passage)):
        return []
    rules = Rules.of(member.corpus, [term_of(query)]).linking(query)
    if rules and passage:
        record_help(member.user, [passage.pk], [Help.HINTS])
    return rules


def record_checked_links_shown(user: User, corpus: Corpus, links: Mapping[int, Sized]) -> None:
    """`links` has each passage's. That a decision has taken a suggestion away is help too."""
    for ids in batched(links, BATCH):
        suggested = Suggestion.objects.filter(passage__in=ids).shown().values_list("passage", flat=True)
        record_help(user, {*suggested, *(pk for pk in ids if links[pk])}, [Help.SUGGESTIONS])
        record_exceptions_shown(user, chain.from_iterable(ReviewedLines(corpus, user).in_passages(ids).values()))


def _proposals(user: User, passage: Passage) -> list[Proposal]:
    shown = Suggestion.objects.filter(passage=passage).shown().values(*SUGGESTION_COLUMNS)
    suggested = [Proposal(**span_values(row), suggestion=row["id"]) for row in shown]
    proposals = _with_hints(suggested, user, passage)
    by_span = {(proposal.start, proposal.end, proposal.concept): proposal for proposal in proposals}
    terms = {key: term_of(proposal.text) for key, proposal in by_span.items()}
    against = hints.net_rejections(user, set(terms.values()))
    rejected = set(passage.rejections.filter(user=user, withdrawn=False).values_list("start", "end", "concept"))
    namespaces = passage.corpus.namespaces
    offered = []
    for key, proposal in sorted(by_span.items()):
        times = 0 if key in rejected else against[terms[key], proposal.concept]
        if times < hints.FADED and (not namespaces or namespace_of(proposal.concept) in namespaces):
            offered.append(replace(_faded(proposal, times), rejected=key in rejected))
    return offered


def _with_hints(suggested: list[Proposal], user: User, passage: Passage) -> list[Proposal]:
    """An earlier link goes before the run's suggestion for the same words, but not before a longer mention."""
    spans = Intervals((proposal.start, proposal.end) for proposal in suggested)
    by_start = defaultdict(list)
    for proposal in suggested:
        by_start[proposal.start].append(proposal)
    hinted = []
    for start, end, earlier_links in hints.earlier_links_in(user, passage):
        if spans.cover_more_than(start, end):
            continue
        rivals = [proposal for proposal in by_start[start] if proposal.end == end]
        hinted.append(_hint(start, end, passage.text[start:end], earlier_links, rivals))
        for inside in range(start, end):
            by_start[inside] = [proposal for proposal in by_start[inside] if proposal.end > end]
    return [*hinted, *chain.from_iterable(by_start.values())]


def _hint(start: int, end: int, text: str, earlier_links: list[hints.EarlierLink], rivals: list[Proposal]) -> Proposal:
    """`rivals` are the run's suggestions for this span. Their flag stands unless this very form was linked before."""
    best, *others = earlier_links
    if same := next((p for p in rivals if p.concept == best.concept.id), None):
        return replace(same, flag=best.flag_or(same.flag), reason=f"{best.reason}; {same.reason}")
    suggested_flag = rivals[0].flag if rivals else Flag.NONE.value
    runners_up = {p.concept: Candidate(p.concept, p.label, p.confidence or 0, p.reason, p.flag) for p in rivals}
    for other in others:
        concept, flag = other.concept, other.flag_or(suggested_flag)
        runners_up[concept.id] = Candidate(concept.id, concept.label, 0, other.reason, flag)
    return Proposal(
        start,
        end,
        text,
        (best.concept.id,),
        best.concept.label,
        flag=best.flag_or(suggested_flag),
        broader=best.broader,
        reason=best.reason,
        runners_up=tuple(runners_up.values()),
    )


def _faded(proposal: Proposal, times: int) -> Proposal:
    if not times:
        return proposal
    confidence = proposal.confidence and proposal.confidence * hints.FADE**times
    told = "once" if times == 1 else f"{times} times"
    return replace(proposal, confidence=confidence, reason=f"{proposal.reason}; you rejected this {told}")
