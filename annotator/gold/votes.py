"""Reads passages' votes and decisions, and puts them to the gold rule."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied

from annotator import vocabulary
from annotator.gold.replacements import Replacements
from annotator.gold.rule import Canonical, GroupDecision, GroupResult, Vote, apply_rule, overlap
from annotator.models import Annotation, Decision, Passage, Reading, User


@dataclass(frozen=True)
class PassageVotes:
    """All that one passage's gold follows from."""

    passage: Passage
    readers: dict[int, User]
    annotations: list[Annotation]
    decisions: list[Decision]
    replacements: Replacements
    canonical: Canonical

    @property
    def has_its_readings(self) -> bool:
        return len(self.readers) >= self.passage.corpus.readings_required

    @cached_property
    def results(self) -> list[GroupResult]:
        if not self.has_its_readings:
            return []
        votes = [Vote(annotation.user_id, annotation.as_span()) for annotation in self.annotations]
        decisions = [self._as_record(decision) for decision in self.decisions]
        return apply_rule(votes, self.readers, decisions, self.canonical)

    def result_at(self, offset: int) -> GroupResult | None:
        return next((result for result in self.results if result.group.start <= offset < result.group.end), None)

    def decisions_on(self, result: GroupResult) -> list[Decision]:
        """Oldest first."""
        return [decision for decision in self.decisions if overlap(decision, result.group)]

    def version_token(self, result: GroupResult) -> str:
        """Changes with anything that a curator's choice rests on: the votes, the decisions and the ontology."""
        decisions = [decision.pk for decision in self.decisions_on(result)]
        facts = result.group.digest, decisions, vocabulary.current_release().digest, self.replacements.by_concept
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _as_record(self, decision: Decision) -> GroupDecision:
        spans = decision.spans(self.passage.text)
        return GroupDecision(
            decision.start, decision.end, decision.votes_digest, spans, decision.own_dispute, decision.links_digest
        )


def load_votes(passages: Sequence[Passage]) -> list[PassageVotes]:
    """In a fixed number of queries, if the passages come with their corpus."""
    readers: dict[int, dict[int, User]] = defaultdict(dict)
    for reading in Reading.objects.counted().filter(passage__in=passages).select_related("user"):
        readers[reading.passage_id][reading.user_id] = reading.user
    annotations = defaultdict(list)
    for annotation in Annotation.objects.filter(passage__in=passages).current():
        if annotation.user_id in readers[annotation.passage_id]:
            annotations[annotation.passage_id].append(annotation)
    decisions = defaultdict(list)
    for decision in Decision.objects.filter(passage__in=passages).select_related("curator"):
        decisions[decision.passage_id].append(decision)

    canonical = vocabulary.canonical()
    by_corpus = {corpus: Replacements(corpus.settlements) for corpus in {passage.corpus for passage in passages}}
    return [
        PassageVotes(
            passage,
            readers[passage.pk],
            annotations[passage.pk],
            decisions[passage.pk],
            by_corpus[passage.corpus],
            by_corpus[passage.corpus].then(canonical),
        )
        for passage in passages
    ]


def votes_for_curator(curator: User, passage: Passage) -> PassageVotes:
    """Raises `PermissionDenied` unless they may see everyone's labels there."""
    visible = Passage.objects.filter(pk=passage.pk).labels_visible_to(curator)
    found = visible.select_related("corpus", "document").first()
    if found is None:
        raise PermissionDenied("Others' labels for this passage stay hidden from you while it is in your own queue.")
    return load_votes([found])[0]
