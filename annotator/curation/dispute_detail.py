"""One dispute as a curator sees it: who said what, and the ways in which one key settles it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from annotator.formats.annotations.kinds import UNLABELLED
from annotator.gold.rule import WITHDRAWN, GroupResult, link_key, merged, overlap
from annotator.gold.votes import PassageVotes
from annotator.models import Annotation, Decision, User
from linking.spans import LinkedSpan
from ontology.concept import Concept
from ontology.grouping import group_by_key
from ontology.release import Release


class ShownSpan(NamedTuple):
    span: LinkedSpan
    concepts: list[Concept]  # the span's, looked up


class Side(NamedTuple):
    """The readers who said the same."""

    readers: list[User]
    spans: list[ShownSpan]
    comments: list[tuple[User, str]]


class DecisionOption(NamedTuple):
    key: str  # on the keyboard, and in the form
    title: str
    spans: list[ShownSpan]
    side: Side | None = None


class PastDecision(NamedTuple):
    decision: Decision
    spans: list[ShownSpan] | None  # None for a withdrawal


class VoteChange(NamedTuple):
    reader: User
    before: ShownSpan | None
    after: ShownSpan | None


@dataclass(frozen=True)
class DisputeDetail:
    votes: PassageVotes
    result: GroupResult
    release: Release

    @cached_property
    def voted(self) -> list[LinkedSpan]:
        return [vote.span for vote in self.result.group.votes]

    @property
    def decided(self) -> tuple[LinkedSpan, ...]:
        return self.result.decision.spans if self.result.decision else ()

    @cached_property
    def decision(self) -> Decision | None:
        return self.votes.decision_behind(self.result)

    @cached_property
    def options(self) -> list[DecisionOption]:
        """Each reader's view, then the compromises that fit. "Nothing" is always 0."""
        marked = [side for side in self._sides if side.spans]
        unmarked = next((side for side in self._sides if not side.spans), None)
        options = [
            DecisionOption(str(number), "Accept", self._accepted(side), side) for number, side in enumerate(marked, 1)
        ]
        options.append(DecisionOption("0", "Nothing is there", [], unmarked))
        options += self._compromises()
        if self.result.state == "reopened":
            options.append(DecisionOption("k", "Keep the earlier decision", self.shown(self.decided)))
        return options

    @cached_property
    def concepts(self) -> list[Concept]:
        """Those that readers chose here, or a curator did."""
        spans = self.shown([*self.voted, *self.decided])
        return list({concept.id: concept for span in spans for concept in span.concepts}.values())

    @property
    def concepts_differ(self) -> bool:
        return len(self._canonical_concepts) > 1

    @cached_property
    def ancestor(self) -> Concept | None:
        """The nearest one common to the readers' concepts, as chosen or else with a symptom taken as its disease."""
        if not self.concepts_differ:
            return None
        chosen = {concept for span in self.voted for concept in span.concepts}
        nearest = self.release.nearest_common_ancestor
        return nearest(chosen) or nearest(self._canonical_concepts)

    def history(self) -> list[PastDecision]:
        """Newest first."""
        past = []
        for decision in reversed(self.votes.decisions_on(self.result)):
            spans = self.shown(decision.spans(self.votes.passage.text))
            past.append(PastDecision(decision, None if decision.votes_digest == WITHDRAWN else spans))
        return past

    def changes(self) -> Iterator[VoteChange]:
        """How the votes differ from those that its decision was made on."""
        decision, group = self.decision, self.result.group
        if decision is None:
            return
        readings = self.votes.passage.readings.finished()
        late_readers = set(readings.filter(finished_at__gt=decision.at).values_list("user", flat=True))
        annotations = Annotation.objects.filter(reading__in=readings).select_related("user").prefetch_related("history")
        for annotation in annotations.order_by("start", "updated_at"):
            states = [revision.state for revision in annotation.history.all() if revision.at <= decision.at]
            before = self._vote(Annotation(**states[-1])) if states else None
            after = self._vote(annotation)
            spans = [shown.span for shown in (before, after) if shown]
            if any(overlap(span, group) for span in spans):
                if before != after:
                    yield VoteChange(annotation.user, before, after)
                elif annotation.user_id in late_readers:
                    yield VoteChange(annotation.user, None, after)

    def shown(self, spans: Iterable[LinkedSpan]) -> list[ShownSpan]:
        return [ShownSpan(span, [self._concept(id_, span) for id_ in span.concepts]) for span in spans]

    def _vote(self, annotation: Annotation) -> ShownSpan | None:
        return None if annotation.removed else self.shown([annotation.as_span()])[0]

    def _concept(self, concept_id: str, span: LinkedSpan) -> Concept:
        """One that the release lacks goes by the label that the expert saw."""
        return self.release.get(concept_id) or Concept(concept_id, span.label if concept_id == span.concept else "")

    @cached_property
    def _canonical_concepts(self) -> set[str]:
        return {self.votes.canonical(concept) for span in self.voted for concept in span.concepts}

    @cached_property
    def _sides(self) -> list[Side]:
        """In an order that follows from the votes alone, so that a key means what it did when the page was drawn."""
        holders = defaultdict(list)
        for reader in sorted(self.votes.readers.values(), key=lambda reader: reader.username):
            view = set()
            for vote in self.result.group.votes:
                if vote.reader == reader.pk:
                    start, end, concepts = link_key(vote.span, self.votes.canonical)
                    view.add((start, end, tuple(sorted(concepts)), vote.span.flag))
            holders[tuple(sorted(view))].append(reader)
        return [self._side(holders[view]) for view in sorted(holders)]

    def _side(self, readers: list[User]) -> Side:
        group, by_id = self.result.group, {reader.pk: reader for reader in readers}
        spans = [vote.span for vote in group.votes if vote.reader in by_id]
        alike = group_by_key((link_key(span, self.votes.canonical), span) for span in spans)
        comments = [
            (by_id[annotation.user_id], annotation.comment)
            for annotation in self.votes.annotations
            if annotation.comment and annotation.user_id in by_id and group.start <= annotation.start < group.end
        ]
        return Side(readers, self.shown(map(merged, alike.values())), comments)

    def _accepted(self, side: Side) -> list[ShownSpan]:
        """A reader's doubt ends with the curator's choice, but text that nobody has labelled stays unknown."""
        unlabelled = {(a.start, a.end) for a in self.votes.annotations if a.entity_type == UNLABELLED and a.unsure}
        return self.shown(replace(span, unsure=span.offsets in unlabelled) for span, _ in side.spans)

    def _compromises(self) -> Iterator[DecisionOption]:
        """They need readers who differ on the concept of the very same words."""
        if not self.concepts_differ or len({span.offsets for span in self.voted}) > 1:
            return
        linked = [span for span in self.voted if span.concepts]
        common = replace(merged(linked), unsure=False)
        concepts = tuple(dict.fromkeys(concept for span in [common, *linked] for concept in span.concepts))
        title = "Both concepts are right" if len(concepts) == 2 else "All these concepts are right"
        yield DecisionOption("b", title, self.shown([replace(common, concepts=concepts, broader=False)]))
        if (ancestor := self.ancestor) and ancestor.id not in concepts:
            above = replace(
                common, concepts=(ancestor.id,), label=ancestor.label, release=self.release.digest, broader=True
            )
            yield DecisionOption("a", "Take their common ancestor", self.shown([above]))
