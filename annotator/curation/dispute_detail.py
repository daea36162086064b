"""One stretch as a curator sees it: who said what, and the ways in which one key settles it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from annotator.formats.annotations.kinds import UNLABELLED
from annotator.gold.rule import WITHDRAWN, Case, Opinion, merged
from annotator.gold.votes import Docket, opinion_of, ruling_of
from annotator.models import Annotation, Decision, User
from ontology.concept import Concept
from ontology.release import Release


class Mention(NamedTuple):
    """An opinion, with its words and concepts looked up."""

    opinion: Opinion
    words: str
    concepts: list[Concept]


class Side(NamedTuple):
    """The readers who said the same."""

    readers: list[User]
    mentions: list[Mention]
    comments: list[tuple[User, str]]


class Option(NamedTuple):
    key: str  # on the keyboard, and in the form
    title: str
    mentions: list[Mention]
    side: Side | None = None


class Past(NamedTuple):
    decision: Decision
    mentions: list[Mention] | None  # None for a withdrawal


class Change(NamedTuple):
    reader: User
    before: Mention | None
    after: Mention | None


@dataclass(frozen=True)
class Hearing:
    docket: Docket
    case: Case
    release: Release

    @cached_property
    def options(self) -> list[Option]:
        """Each reader's view, then the compromises that fit. "Nothing" is always 0."""
        marked = [side for side in self._sides if side.mentions]
        unmarked = next((side for side in self._sides if not side.mentions), None)
        unlabelled = {(a.start, a.end) for a in self.docket.annotations if a.entity_type == UNLABELLED and a.unsure}
        options = [Option(str(n), "Accept", _sure(side.mentions, unlabelled), side) for n, side in enumerate(marked, 1)]
        options.append(Option("0", "Nothing is there", [], unmarked))
        options += self._compromises()
        if self.case.state == "reopened" and self.case.ruling:
            options.append(Option("k", "Keep the earlier decision", self.mentions(self.case.ruling.opinions)))
        return options

    @cached_property
    def opinions(self) -> list[Opinion]:
        return [vote.opinion for vote in self.case.stretch.votes]

    @cached_property
    def concepts(self) -> list[Concept]:
        """Those that readers chose here, or a curator did."""
        decided = self.case.ruling.opinions if self.case.ruling else ()
        return list(
            {c.id: c for mention in self.mentions([*self.opinions, *decided]) for c in mention.concepts}.values()
        )

    @property
    def concepts_differ(self) -> bool:
        return len(self._meanings) > 1

    @cached_property
    def ancestor(self) -> Concept | None:
        """The nearest one common to the readers' concepts, as chosen or else with a symptom taken as its disease."""
        if not self.concepts_differ:
            return None
        chosen = {concept for opinion in self.opinions for concept in opinion.concepts}
        return self.release.nearest_common_ancestor(chosen) or self.release.nearest_common_ancestor(self._meanings)

    def history(self) -> list[Past]:
        """Newest first."""
        return [
            Past(decision, None if decision.votes_digest == WITHDRAWN else self.mentions(ruling_of(decision).opinions))
            for decision in reversed(self.docket.decisions_on(self.case))
        ]

    def changes(self) -> Iterator[Change]:
        """How the votes differ from those that the last decision here was made on."""
        decision, stretch = self.docket.decisions_on(self.case)[-1], self.case.stretch
        readings = self.docket.passage.readings.finished()
        late = set(readings.filter(finished_at__gt=decision.at).values_list("user", flat=True))
        annotations = Annotation.objects.filter(reading__in=readings).select_related("user").prefetch_related("history")
        for annotation in annotations.order_by("start", "updated_at"):
            states = [revision.state for revision in annotation.history.all() if revision.at <= decision.at]
            before, after = self._vote(Annotation(**states[-1])) if states else None, self._vote(annotation)
            spans = [mention.opinion for mention in (before, after) if mention]
            if any(span.start < stretch.end and stretch.start < span.end for span in spans):
                if before != after:
                    yield Change(annotation.user, before, after)
                elif annotation.user_id in late:
                    yield Change(annotation.user, None, after)

    def mentions(self, opinions: Sequence[Opinion]) -> list[Mention]:
        text = self.docket.passage.text
        return [Mention(o, text[o.start : o.end], [self._concept(id_, o) for id_ in o.concepts]) for o in opinions]

    def _vote(self, annotation: Annotation) -> Mention | None:
        return None if annotation.removed else self.mentions([opinion_of(annotation)])[0]

    def _concept(self, concept: str, opinion: Opinion) -> Concept:
        """One that the release lacks goes by the label that the expert saw."""
        return self.release.get(concept) or Concept(concept, opinion.label if concept == opinion.concepts[0] else "")

    @cached_property
    def _meanings(self) -> set[str]:
        return {self.docket.canonical(concept) for opinion in self.opinions for concept in opinion.concepts}

    @cached_property
    def _sides(self) -> list[Side]:
        """In an order that follows from the votes alone, so that a key means what it did when the page was drawn."""
        stretch, canonical = self.case.stretch, self.docket.canonical
        holders = defaultdict(list)
        for reader in sorted(self.docket.readers.values(), key=lambda reader: reader.username):
            own = [vote.opinion for vote in stretch.votes if vote.reader == reader.pk]
            view = {(o.start, o.end, tuple(sorted(o.key(canonical)[2])), o.flag) for o in own}
            holders[tuple(sorted(view))].append(reader)
        return [self._side(holders[view]) for view in sorted(holders)]

    def _side(self, readers: list[User]) -> Side:
        stretch, by_id = self.case.stretch, {reader.pk: reader for reader in readers}
        alike = defaultdict(list)
        for vote in stretch.votes:
            if vote.reader in by_id:
                alike[vote.opinion.key(self.docket.canonical)].append(vote.opinion)
        here = (a for a in self.docket.annotations if a.user_id in by_id and stretch.start <= a.start < stretch.end)
        comments = [(by_id[annotation.user_id], annotation.comment) for annotation in here if annotation.comment]
        return Side(readers, self.mentions([merged(opinions) for opinions in alike.values()]), comments)

    def _compromises(self) -> Iterator[Option]:
        """They need readers who differ on the concept of the very same words."""
        if not self.concepts_differ or len({(opinion.start, opinion.end) for opinion in self.opinions}) > 1:
            return
        linked = [opinion for opinion in self.opinions if opinion.concepts]
        common = replace(merged(linked), unsure=False)
        concepts = tuple(dict.fromkeys([*common.concepts, *(c for opinion in linked for c in opinion.concepts)]))
        title = "Both concepts are right" if len(concepts) == 2 else "All these concepts are right"
        yield Option("b", title, self.mentions([replace(common, concepts=concepts, broader=False)]))
        if (ancestor := self.ancestor) and ancestor.id not in concepts:
            above = replace(common, concepts=(ancestor.id,), label=ancestor.label, release=self.release.digest)
            yield Option("a", "Take their common ancestor", self.mentions([replace(above, broader=True)]))


def _sure(mentions: list[Mention], unlabelled: set[tuple[int, int]]) -> list[Mention]:
    """A reader's doubt ends with the curator's choice, but text that nobody has labelled stays unknown."""
    return [
        mention._replace(
            opinion=replace(mention.opinion, unsure=(mention.opinion.start, mention.opinion.end) in unlabelled)
        )
        for mention in mentions
    ]
