"""The links between terms and concepts that one member may see: the experts', and apart from them the model's."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.gold.replacements import Replacements
from annotator.models import Annotation, Flag, GoldMention, Membership, Passage, Reading, Suggestion
from ontology.concept import namespace_of
from ontology.release import Release

# Suggestions read for one page. Of more, an even share is read and the counts are estimates.
QUICK = 10_000
THOROUGH = 200_000
FIELDS = ("passage", "start", "end", "concept", "label", "term", "text", "typo", "flag", "passage__document__year")


class Use(NamedTuple):
    """One place where a term was linked to a concept, however many experts did so."""

    passage: int
    start: int
    end: int
    concept: str
    label: str
    term: str
    text: str
    typo: str
    flag: str
    year: int | None


@dataclass(frozen=True, slots=True)
class Uses:
    """Each of those `found` stands for `step` of them."""

    found: list[Use]
    step: int = 1


class Usage:
    def __init__(self, member: Membership, release: Release, *, thorough: bool = False) -> None:
        self.member, self.release = member, release
        self._most = THOROUGH if thorough else QUICK
        self._settlements = Replacements(member.corpus.settlements)
        self.today = cache(self._today)
        # As a subquery, so that the database starts from the term or concept and not from a million passages.
        self._in_corpus = Passage.objects.filter(pk=OuterRef("passage"), corpus=member.corpus, is_excluded=False)

    def matching(self, match: Q) -> tuple[Uses, Uses]:
        """The experts' uses and the model's."""
        return self.by_experts(match), self._by_model(match)

    def of_concepts(self, wanted: Collection[str]) -> tuple[Uses, Uses]:
        """Also under the ids that these had before, and where one is a span's second concept."""
        former = [alt_id for id_ in wanted if id_ in self.release for alt_id in self.release[id_].alt_ids]
        ids = {id_ for id_ in (*wanted, *former, *self._settlements.by_concept) if self.today(id_) in wanted}
        experts = self.by_experts(Q(concept__in=ids) | ~Q(other_concepts=[]))
        return Uses([use for use in experts.found if use.concept in wanted]), self._by_model(Q(concept__in=ids))

    def by_experts(self, match: Q) -> Uses:
        """Gold where a passage has it, and each expert's own choice elsewhere. What is unsure is not counted."""
        user, passages = self.member.user, self._in_corpus
        annotations = Annotation.objects.current().filter(match).exclude(reading__status=Reading.Status.SKIPPED)
        sources: list[QuerySet[Any]] = [annotations.filter(Exists(passages), user=user).visible_to(user)]
        if self.member.curates:
            gold = GoldMention.objects.filter(match, Exists(passages)).visible_to(user)
            shown_as_gold = Exists(passages.gold().labels_visible_to(user))
            sources = [gold, annotations.filter(Exists(passages), ~shown_as_gold).visible_to(user)]
        found: dict[tuple[int, int, int, str], Use] = {}
        for source in sources:
            for use in self._uses(source.filter(unsure=False).exclude(term="").values_list(*FIELDS, "other_concepts")):
                if use[:4] not in found or use.flag != Flag.NONE:
                    found[use[:4]] = use
        return Uses(list(found.values()))

    def _by_model(self, match: Q) -> Uses:
        # Either index alone is quick to count and to walk; the narrower leads.
        leads = [Suggestion.objects.filter(run__in=list(self.member.corpus.runs.values_list("pk", flat=True)))]
        leads += [Suggestion.objects.filter(match)] if match else []
        size, lead = min(((each.count(), each) for each in leads), key=lambda pair: pair[0])
        step = _step(size, self._most)
        share = lead.alias(lot=F("pk") % step).filter(lot=0).values("pk")
        shown = Suggestion.objects.filter(pk__in=share).filter(Exists(self._in_corpus))
        shown = shown.alias(matches=match).filter(matches=True) if match else shown
        rows = shown.shown().visible_to(self.member.user).values_list(*FIELDS)
        namespaces = self.member.corpus.namespaces
        uses = self._uses((*row, ()) for row in rows if not namespaces or namespace_of(row[3]) in namespaces)
        return Uses([use for use in uses if use.term], step)

    def _uses(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[Use]:
        for passage, start, end, concept, label, *wording, others in rows:
            yield Use(passage, start, end, self.today(concept), label, *wording)
            for other in others:
                yield Use(passage, start, end, self.today(other), "", *wording)

    def _today(self, concept_id: str) -> str:
        """The id that stands for this one after the ontology's merges and the curators' replacements."""
        settled = self._settlements.concept(concept_id)
        concept = self.release.resolve(settled) if settled else None
        return concept.id if concept else settled


def _step(size: int, most: int) -> int:
    """A prime, which keeps out of step with any rhythm in the texts."""
    step = max(-(-size // most), 1)
    while any(step % divisor == 0 for divisor in range(2, step)):
        step += 1
    return step
