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
    saw_labels: frozenset[int] = frozenset()  # those of the readers who had the others' labels in sight

    @property
    def has_its_readings(self) -> bool:
        return len(self.readers) >= self.passage.corpus.readings_required

    @property
    def results(self) -> list[GroupResult]:
        return self.results_so_far if self.has_its_readings else []

    @cached_property
    def results_so_far(self) -> list[GroupResult]:
        """As if the passage needed no further reading."""
        votes = [Vote(annotation.user_id, annotation.as_span()) for annotation in self.annotations]
        decisions = [self._as_record(decision) for decision in self.decisions]
        return apply_rule(votes, self.readers, decisions, self.canonical, self.saw_labels)

    def result_at(self, offset: int) -> GroupResult | None:
        return next((result for result in self.results if result.group.start <= offset < result.group.end), None)

    def decision_behind(self, result: GroupResult) -> Decision | None:
        """The row of `result.decision`. It is the last here, unless later edits were taken back."""
        records = (decision for decision in reversed(self.decisions) if self._as_record(decision) == result.decision)
        return next(records, None)

    def decisions_on(self, result: GroupResult) -> list[Decision]:
        """Oldest first."""
        return [decision for decision in self.decisions if overlap(decision, result.group)]

    def version_token(self, result: GroupResult) -> str:
        """Changes with anything that a curator's choice rests on: the votes, the decisions and the ontology."""
        decisions = [decision.pk for decision in self.decisions_on(result)]
        facts = result.group.digest, decisions, vocabulary.current_release().digest, self.replacements.by_concept
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    @property
    def passage_token(self) -> str:
        """A `version_token` for the whole passage."""
        groups = [result.group.digest for result in self.results_so_far]
        decisions = [decision.pk for decision in self.decisions]
        ontology = vocabulary.current_release().digest, self.replacements.by_concept
        facts = self.passage.text, len(self.readers), groups, decisions, ontology
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _as_record(self, decision: Decision) -> GroupDecision:
        spans = decision.spans(self.passage.text)
        return GroupDecision(
            decision.start,
            decision.end,
            decision.votes_digest,
            spans,
            decision.own_dispute,
            decision.links_digest,
            decision.is_edit,
        )


def load_votes(passages: Sequence[Passage]) -> list[PassageVotes]:
    """In a fixed number of queries, if the passages come with their corpus."""
    readers: dict[int, dict[int, User]] = defaultdict(dict)
    saw_labels = defaultdict(set)
    for reading in Reading.objects.counted().filter(passage__in=passages).select_related("user"):
        readers[reading.passage_id][reading.user_id] = reading.user
        if reading.saw_labels:
            saw_labels[reading.passage_id].add(reading.user_id)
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
            frozenset(saw_labels[passage.pk]),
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
