"""Checked links. They are worked out whenever they are asked for, so a decision holds at once."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import pydantic.dataclasses

from annotator import vocabulary
from annotator.checking.history import makes_same_link, scope_of
from annotator.checking.neighbours import resized
from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Judgement, Occurrence, Rule
from annotator.checking.reviewed_lines import ReviewedLines, last_word, lines_at
from annotator.checking.rules import Rules
from annotator.checking.text_matching import NameMatcher
from annotator.gold.replacements import Replacements
from annotator.models import Corpus, Flag, ReviewedLine, Source, User, Verdict
from linking.spans import RECORD_CONFIG, LinkedSpan
from ontology.concept import Concept, namespace_of
from ontology.grouping import batched, first_of_each
from ontology.languages import printed_form
from ontology.release import Release

BATCH = 500


class Basis(StrEnum):
    """What a checked link rests on."""

    SEEN = "seen"  # a reviewer had this very line before them
    RULE = "rule"  # a decision reached it
    SUGGESTED = "suggested"  # no decision has, so it is the run's suggestion


@pydantic.dataclasses.dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class CheckedLink(LinkedSpan):
    basis: Basis = Basis.SUGGESTED
    decision: uuid.UUID | None = None
    file: str = ""  # of names, if the rule is from one; it then has no `decision`
    confidence: float | None = None  # the run's, while no decision has reached it

    @property
    def is_decided(self) -> bool:
        return self.basis != Basis.SUGGESTED


class Working(NamedTuple):
    """Of one passage."""

    links: list[CheckedLink]
    made: list[tuple[Occurrence, CheckedLink | None]]  # what each occurrence became, before overlaps were settled
    lines: list[ReviewedLine]


class Checker:
    """Applies a corpus's decisions, as they stood when it was made. It authorises nobody, and records no help.

    For a `viewer`, it applies no exception that would tell them of gold which they may not see. `added` stands in
    for a matcher of the rules' added names.
    """

    def __init__(
        self, corpus: Corpus, rules: Rules | None = None, viewer: User | None = None, added: NameMatcher | None = None
    ) -> None:
        self.corpus = corpus
        self.rules = Rules.of(corpus) if rules is None else rules
        self._added = added or NameMatcher(self.rules.added_names())
        self._lines = ReviewedLines(corpus, viewer)
        self.replacements = Replacements(corpus.settlements)

    def links_in(self, texts: Mapping[int, str]) -> dict[int, list[CheckedLink]]:
        """For passages, given as their texts by id. Each passage's links are in the order of the text."""
        return {pk: working.links for pk, working in self.workings_in(texts)}

    def workings_in(self, texts: Mapping[int, str]) -> Iterator[tuple[int, Working]]:
        """The same, with what each passage's links were made from."""
        for ids in batched(texts, BATCH):
            lines = self._lines.in_passages(ids)
            for pk, occurrences in occurrences_in(self.corpus, {pk: texts[pk] for pk in ids}, self._added).items():
                yield pk, self._working(texts[pk], occurrences, lines.get(pk, []))

    def link_of(self, text: str, occurrence: Occurrence, lines: Sequence[ReviewedLine] = ()) -> CheckedLink | None:
        """What an occurrence becomes, unless another link is in its way. `lines` are those that are about it."""
        link = self._link(text, occurrence, lines)
        return link if link and self._is_annotated(link := self._with_replacements(link)) else None

    def _working(self, text: str, occurrences: list[Occurrence], lines: list[ReviewedLine]) -> Working:
        made = [(each, self.link_of(text, each, _lines_about(each, occurrences, lines))) for each in occurrences]
        suggested = {
            link.offsets
            for each, link in made
            if link and each.name.source == Source.SUGGESTED and link.offsets == (each.start, each.end)
        }
        kept = _without_overlaps([link for _, link in made if link], suggested)
        in_order = sorted(kept, key=lambda link: (link.offsets, not link.is_decided))
        return Working(list(first_of_each(in_order, key=lambda link: (link.offsets, link.concepts))), made, lines)

    def _link(self, text: str, occurrence: Occurrence, lines: Sequence[ReviewedLine]) -> CheckedLink | None:
        rule = self.rules.reaching(occurrence.name, occurrence.text, occurrence.before, occurrence.after)
        line = last_word(lines, rule) if lines else None
        if line and line.is_exception:
            return self._exception(text, occurrence, rule, line)
        if rule:
            return self._by_rule(text, occurrence, rule, Basis.SEEN if line else Basis.RULE)
        return _as_suggested(occurrence) if occurrence.name.source == Source.SUGGESTED else None

    def _by_rule(self, text: str, occurrence: Occurrence, rule: Rule, basis: Basis) -> CheckedLink | None:
        judgement = rule.judgement
        if judgement.verdict == Verdict.NONE:
            return None
        sizes = judgement.words_before, judgement.words_after
        start, end = resized(text, occurrence.start, occurrence.end, *sizes, name=rule.text)
        was_broader = occurrence.broader and self._is_same(occurrence.name.suggested, judgement.concept)
        is_same_span = (start, end) == (occurrence.start, occurrence.end)
        # A flag that came with the old words needs all of them.
        old_flag = occurrence.flag if start <= occurrence.start and occurrence.end <= end else Flag.NONE
        given_flag = judgement.flags.get(printed_form(text[start:end])) or rule.flag_of(occurrence.text)
        return CheckedLink(
            start,
            end,
            text[start:end],
            (judgement.concept,) if judgement.concept else (),
            rule.label,
            rule.release,
            flag=given_flag or old_flag,
            broader=(was_broader and is_same_span) if judgement.broader is None else judgement.broader,
            typo=occurrence.typo if is_same_span else "",
            basis=Basis.RULE if rule.file else basis,
            decision=None if rule.file else rule.key,
            file=rule.file,
        )

    def _exception(
        self, text: str, occurrence: Occurrence, rule: Rule | None, line: ReviewedLine
    ) -> CheckedLink | None:
        """An unticked line is the concept that the reviewer gave it, or else what it was without their decision.

        Unticked from "right", which changes nothing, it is no link.
        """
        decision = line.decision
        concept, label = line.concept, line.label
        if not concept:
            is_resized = decision.words_before or decision.words_after
            is_link = decision.verdict == Verdict.LINK
            if is_link and not is_resized and self._is_same(decision.suggested, decision.concept):
                return None
            whole = self.rules.reaching(occurrence.name, occurrence.text) if decision.before or decision.after else None
            if whole and not makes_same_link(decision, whole.judgement):
                is_as_shown = self._is_same(decision.suggested, whole.judgement.concept)
                return self._by_rule(text, occurrence, whole, Basis.SEEN if is_as_shown else Basis.RULE)
            if decision.source != Source.SUGGESTED and (is_link or not decision.suggested):
                return None
            concept, label = decision.suggested, self._label(decision.suggested, occurrence)
        if concept and rule and not rule.file and makes_same_link(rule.judgement, Judgement(Verdict.LINK, concept)):
            return self._by_rule(text, occurrence, rule, Basis.SEEN)  # the rule has come round to it
        return replace(
            _as_suggested(occurrence),
            concepts=(concept,) if concept else (),
            label=label,
            release=decision.release,
            broader=occurrence.broader and concept == occurrence.name.suggested,
            basis=Basis.SEEN,
            decision=decision.key,
            confidence=None,
        )

    def _label(self, concept_id: str, occurrence: Occurrence) -> str:
        if concept_id == occurrence.name.suggested:
            return occurrence.label
        concept = self._resolve(concept_id)
        return concept.label if concept else ""

    def _is_same(self, suggested: str, decided: str) -> bool:
        """A release may have merged the two, before the decision or after it."""
        if suggested == decided:
            return True
        concept = self._resolve(suggested)
        return concept is not None and concept == self._resolve(decided)

    def _resolve(self, concept_id: str) -> Concept | None:
        return self._release.resolve(concept_id) if concept_id and self._release else None

    @cached_property
    def _release(self) -> Release | None:
        return vocabulary.active_release()

    def _is_annotated(self, link: CheckedLink) -> bool:
        return not self.corpus.namespaces or not link.concept or namespace_of(link.concept) in self.corpus.namespaces

    def _with_replacements(self, link: CheckedLink) -> CheckedLink:
        replaced = self.replacements.applied_to(link) if link.concept in self.replacements.by_concept else link
        assert isinstance(replaced, CheckedLink)
        return replaced


def _lines_about(occurrence: Occurrence, others: Sequence[Occurrence], lines: list[ReviewedLine]) -> list[ReviewedLine]:
    """Where the run gave the same words two concepts, a line is about the one that its reviewer had before them."""
    if not lines:
        return []
    place = occurrence.start, occurrence.end, occurrence.name.source
    rivals = {other.name for other in others if (other.start, other.end, other.name.source) == place}
    rivals.remove(occurrence.name)
    here = lines_at(lines, occurrence.name.term, occurrence.start, occurrence.end)
    return [line for line in here if scope_of(line.decision).name not in rivals]


def _as_suggested(occurrence: Occurrence) -> CheckedLink:
    return CheckedLink(
        occurrence.start,
        occurrence.end,
        occurrence.text,
        (occurrence.name.suggested,) if occurrence.name.suggested else (),
        occurrence.label,
        flag=occurrence.flag,
        broader=occurrence.broader,
        typo=occurrence.typo,
        confidence=occurrence.confidence,
    )


def _without_overlaps(links: list[CheckedLink], suggested: set[tuple[int, int]]) -> list[CheckedLink]:
    """Two spans that the run `suggested` may overlap, as it had them.

    Where a decision made a span, a link within a longer one goes. Of two that cross, one that a decision reached stays,
    or else the longer.
    """
    if all(link.offsets in suggested for link in links):
        return links

    def clash(one: CheckedLink, other: CheckedLink) -> bool:
        return one.start < other.end and other.start < one.end and not suggested >= {one.offsets, other.offsets}

    outer = [link for link in links if not any(_is_within(link, other) and clash(link, other) for other in links)]
    kept: list[CheckedLink] = []
    for link in sorted(outer, key=lambda link: (not link.is_decided, link.start - link.end, link.basis != Basis.SEEN)):
        if not any(clash(link, other) for other in kept):
            kept.append(link)
    return kept


def _is_within(link: CheckedLink, other: CheckedLink) -> bool:
    return other.start <= link.start and link.end <= other.end and link.offsets != other.offsets
