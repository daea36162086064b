"""The links between terms and concepts that one member may see: the experts', and apart from them the model's."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import pydantic
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.gold.replacements import Replacements
from annotator.models import Annotation, GoldMention, Membership, Passage, Reading, Suggestion
from linking.spans import RECORD_CONFIG, LinkedSpan
from ontology.concept import namespace_of
from ontology.release import Release

# Suggestions read for one page. Of more, an even share is read and the counts are estimates.
SAMPLE_SIZE = 10_000
THOROUGH_SAMPLE_SIZE = 200_000
SPAN_COLUMNS = (
    "passage",
    "passage__document__year",
    "term",
    "start",
    "end",
    "text",
    "typo",
    "flag",
    "concept",
    "label",
)


@pydantic.dataclasses.dataclass(frozen=True, slots=True, kw_only=True, config=RECORD_CONFIG)
class TermOccurrence(LinkedSpan):
    """One place where a term was linked to one concept, however many experts did so."""

    passage: int
    year: int | None
    term: str

    @property
    def place(self) -> tuple[int, int, int, str]:
        return self.passage, self.start, self.end, self.concept


@dataclass(frozen=True, slots=True)
class TermOccurrences:
    """Each of those `found` stands for `step` of them."""

    found: list[TermOccurrence]
    step: int = 1


class TermUsage:
    def __init__(self, member: Membership, release: Release, *, thorough: bool = False) -> None:
        self.member = member
        self.release = release
        self._sample_size = THOROUGH_SAMPLE_SIZE if thorough else SAMPLE_SIZE
        self._replacements = Replacements(member.corpus.settlements)
        self.current_id = cache(self._current_id)
        # As a subquery, so that the database starts from the term or concept and not from a million passages.
        self._in_corpus = Passage.objects.filter(pk=OuterRef("passage"), corpus=member.corpus, is_excluded=False)

    def matching(self, match: Q) -> tuple[TermOccurrences, TermOccurrences]:
        """The experts' occurrences and the model's."""
        return self.by_experts(match), self._by_model(match)

    def of_concepts(self, wanted: Collection[str]) -> tuple[TermOccurrences, TermOccurrences]:
        """Also under the ids that these had before, and where one is a span's second concept."""
        former = [alt_id for id_ in wanted if id_ in self.release for alt_id in self.release[id_].alt_ids]
        ids = {id_ for id_ in (*wanted, *former, *self._replacements.by_concept) if self.current_id(id_) in wanted}
        experts = self.by_experts(Q(concept__in=ids) | ~Q(other_concepts=[]))
        found = [occurrence for occurrence in experts.found if occurrence.concept in wanted]
        return TermOccurrences(found), self._by_model(Q(concept__in=ids))

    def by_experts(self, match: Q) -> TermOccurrences:
        """Gold where a passage has it, and each expert's own choice elsewhere. What is unsure is not counted."""
        user, passages = self.member.user, self._in_corpus
        annotations = Annotation.objects.current().filter(match).exclude(reading__status=Reading.Status.SKIPPED)
        sources: list[QuerySet[Any]] = [annotations.filter(Exists(passages), user=user).visible_to(user)]
        if self.member.curates:
            gold = GoldMention.objects.filter(match, Exists(passages)).visible_to(user)
            shown_as_gold = Exists(passages.gold().labels_visible_to(user))
            sources = [gold, annotations.filter(Exists(passages), ~shown_as_gold).visible_to(user)]
        found: dict[tuple[int, int, int, str], TermOccurrence] = {}
        for source in sources:
            rows = source.filter(unsure=False).exclude(term="").values_list(*SPAN_COLUMNS, "other_concepts")
            for occurrence in self._occurrences(rows):
                place = occurrence.place
                if place not in found or occurrence.historical:
                    found[place] = occurrence
        return TermOccurrences(list(found.values()))

    def _by_model(self, match: Q) -> TermOccurrences:
        # Either index alone is quick to count and to walk; the narrower one is sampled.
        corpus = self.member.corpus
        indexed = [Suggestion.objects.filter(run__in=list(corpus.runs.values_list("pk", flat=True)))]
        if match:
            indexed.append(Suggestion.objects.filter(match))
        size, narrower = min(((each.count(), each) for each in indexed), key=lambda pair: pair[0])
        step = _sampling_step(size, self._sample_size)
        sample = narrower.alias(remainder=F("pk") % step).filter(remainder=0).values("pk")
        suggestions = Suggestion.objects.filter(pk__in=sample).filter(Exists(self._in_corpus))
        if match:
            suggestions = suggestions.alias(matches=match).filter(matches=True)
        rows: Iterable[Any] = suggestions.shown().visible_to(self.member.user).values_list(*SPAN_COLUMNS, named=True)
        if corpus.namespaces:
            rows = [row for row in rows if namespace_of(row.concept) in corpus.namespaces]
        return TermOccurrences(list(self._occurrences((*row, ()) for row in rows if row.term)), step)

    def _occurrences(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[TermOccurrence]:
        """One for each of a row's concepts. A row keeps the label of its first alone."""
        for passage, year, term, start, end, text, typo, flag, first, label, others in rows:
            for concept in map(self.current_id, (first, *others)):
                concepts = (concept,) if concept else ()
                yield TermOccurrence(
                    start, end, text, concepts, label, flag=flag, typo=typo, passage=passage, year=year, term=term
                )
                label = ""

    def _current_id(self, concept_id: str) -> str:
        """The id that stands for this one after the ontology's merges and the curators' replacements."""
        replaced = self._replacements.concept(concept_id)
        concept = self.release.resolve(replaced) if replaced else None
        return concept.id if concept else replaced


def _sampling_step(size: int, most: int) -> int:
    """A prime, which keeps out of step with any rhythm in the texts."""
    step = max(math.ceil(size / most), 1)
    while any(step % divisor == 0 for divisor in range(2, step)):
        step += 1
    return step
