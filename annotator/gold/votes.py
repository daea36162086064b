"""Reads a passage's votes and decisions, and puts them to the gold rule."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.db.models import Q

from annotator import vocabulary
from annotator.gold.replacements import Settlements
from annotator.gold.rule import Canonical, Case, Opinion, Ruling, Vote, cases, overlap
from annotator.models import Annotation, Decision, Passage, Reading, User
from annotator.models.passages import ReadingQuerySet


@dataclass(frozen=True)
class Docket:
    """All that one passage's gold follows from."""

    passage: Passage
    readers: dict[int, User]
    annotations: list[Annotation]
    decisions: list[Decision]
    settlements: Settlements
    canonical: Canonical

    @property
    def has_its_readings(self) -> bool:
        return len(self.readers) >= self.passage.corpus.readings_required

    @cached_property
    def cases(self) -> list[Case]:
        if not self.has_its_readings:
            return []
        votes = [Vote(annotation.user_id, opinion_of(annotation)) for annotation in self.annotations]
        return cases(votes, self.readers, [ruling_of(decision) for decision in self.decisions], self.canonical)

    def case_at(self, offset: int) -> Case | None:
        return next((case for case in self.cases if case.stretch.start <= offset < case.stretch.end), None)

    def decisions_on(self, case: Case) -> list[Decision]:
        """Oldest first."""
        return [decision for decision in self.decisions if overlap(ruling_of(decision), case.stretch)]


def counted_readings() -> ReadingQuerySet:
    """The finished readings that gold and figures rest on. A sample reader's count in the sample corpus alone."""
    return Reading.objects.finished().filter(Q(user__is_sample=False) | Q(corpus__is_sample=True))


def dockets(passages: Sequence[Passage]) -> list[Docket]:
    """In a fixed number of queries, if the passages come with their corpus."""
    canonical = vocabulary.canonical()
    settlements = {corpus: Settlements(corpus.settlements) for corpus in {passage.corpus for passage in passages}}
    readers: dict[int, dict[int, User]] = defaultdict(dict)
    annotations, decisions = defaultdict(list), defaultdict(list)
    for reading in counted_readings().filter(passage__in=passages).select_related("user"):
        readers[reading.passage_id][reading.user_id] = reading.user
    for annotation in Annotation.objects.filter(passage__in=passages).current():
        if annotation.user_id in readers[annotation.passage_id]:
            annotations[annotation.passage_id].append(annotation)
    for decision in Decision.objects.filter(passage__in=passages).select_related("curator"):
        decisions[decision.passage_id].append(decision)
    return [
        Docket(passage, readers[passage.pk], annotations[passage.pk], decisions[passage.pk], own, own.then(canonical))
        for passage in passages
        for own in [settlements[passage.corpus]]
    ]


def opinion_of(annotation: Annotation) -> Opinion:
    return Opinion(**{field.name: getattr(annotation, field.name) for field in fields(Opinion)})


def ruling_of(decision: Decision) -> Ruling:
    opinions = tuple(Opinion(**{**mention, "concepts": tuple(mention["concepts"])}) for mention in decision.mentions)
    return Ruling(
        decision.start, decision.end, decision.votes_digest, opinions, decision.own_dispute, decision.links_digest
    )


class Stale(Exception):
    """The stretch is no longer as the curator saw it. Nothing was written."""


def docket_for(curator: User, passage: Passage) -> Docket:
    """Raises `PermissionDenied` unless they may see everyone's labels there."""
    found = (
        Passage.objects.filter(pk=passage.pk).labels_visible_to(curator).select_related("corpus", "document").first()
    )
    if found is None:
        raise PermissionDenied("Others' labels for this passage stay hidden from you while it is in your own queue.")
    return dockets([found])[0]


def stamp(docket: Docket, case: Case) -> str:
    """Changes with anything that a curator's choice rests on: the votes, the decisions and the ontology."""
    decisions = [decision.pk for decision in docket.decisions_on(case)]
    facts = case.stretch.digest, decisions, vocabulary.current_release().digest, docket.settlements.by_concept
    return hashlib.sha256(repr(facts).encode()).hexdigest()
