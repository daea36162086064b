"""Checked links. They are worked out whenever they are asked for, so a decision holds at once."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

import pydantic.dataclasses

from annotator.checking.neighbours import resized
from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Occurrence, Rule, printed_form
from annotator.checking.rules import Rules
from annotator.checking.text_matching import NameMatcher
from annotator.gold.replacements import Replacements
from annotator.models import Corpus, ReviewedLine, Source, Verdict
from linking.spans import RECORD_CONFIG, LinkedSpan
from ontology.grouping import batched, group_by_key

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
    confidence: float | None = None  # the run's, while no decision has reached it


class Checker:
    """Applies a corpus's decisions, as they stood when it was made. It authorises nobody, and records no help."""

    def __init__(self, corpus: Corpus, rules: Rules | None = None) -> None:
        self.corpus = corpus
        self.rules = Rules.of(corpus) if rules is None else rules
        self._added = NameMatcher(self.rules.added_names())
        self._replacements = Replacements(corpus.settlements)

    def links_in(self, texts: Mapping[int, str]) -> dict[int, list[CheckedLink]]:
        """For passages, given as their texts by id. Each passage's links are in the order of the text."""
        links = {}
        for ids in batched(texts, BATCH):
            lines = self._lines_in(ids)
            for pk, occurrences in occurrences_in(self.corpus, {pk: texts[pk] for pk in ids}, self._added).items():
                links[pk] = self._links(texts[pk], occurrences, lines.get(pk, []))
        return links

    def _lines_in(self, passage_ids: list[int]) -> dict[int, list[ReviewedLine]]:
        lines = ReviewedLine.objects.filter(passage__in=passage_ids, decision__corpus=self.corpus)
        return group_by_key((line.passage_id, line) for line in lines.select_related("decision"))

    def _links(self, text: str, occurrences: list[Occurrence], lines: list[ReviewedLine]) -> list[CheckedLink]:
        links = []
        for occurrence in occurrences:
            rule = self.rules.reaching(occurrence.name, occurrence.text, occurrence.before, occurrence.after)
            if link := _link(text, occurrence, rule, lines):
                links.append((link, occurrence.name.source == Source.SUGGESTED and link.offsets == occurrence[1:3]))
        return [self._with_replacements(link) for link in _without_overlaps(links)]

    def _with_replacements(self, link: CheckedLink) -> CheckedLink:
        replaced = self._replacements.applied_to(link) if link.concept in self._replacements.by_concept else link
        assert isinstance(replaced, CheckedLink)
        return replaced


def _link(text: str, occurrence: Occurrence, rule: Rule | None, lines: Sequence[ReviewedLine]) -> CheckedLink | None:
    if rule is None:
        return _as_suggested(occurrence)
    line = next((line for line in lines if line.decision.key == rule.key and _is_at(line, occurrence)), None)
    if line and line.is_exception:
        return _exception(occurrence, rule, line)
    judgement = rule.judgement
    if judgement.verdict == Verdict.NONE:
        return None
    start, end = resized(text, occurrence.start, occurrence.end, judgement.words_before, judgement.words_after)
    is_same_concept = judgement.concept == occurrence.name.suggested
    return CheckedLink(
        start,
        end,
        text[start:end],
        (judgement.concept,) if judgement.concept else (),
        rule.label,
        rule.release,
        flag=judgement.flags.get(printed_form(occurrence.text)) or judgement.flags.get("") or occurrence.flag,
        broader=(is_same_concept and occurrence.broader) if judgement.broader is None else judgement.broader,
        typo=occurrence.typo if (start, end) == (occurrence.start, occurrence.end) else "",
        basis=Basis.SEEN if line else Basis.RULE,
        decision=rule.key,
    )


def _exception(occurrence: Occurrence, rule: Rule, line: ReviewedLine) -> CheckedLink | None:
    """Unticked from "right", a line is not that concept. Unticked from anything else, it keeps its suggestion."""
    if line.concept:
        return CheckedLink(
            occurrence.start,
            occurrence.end,
            occurrence.text,
            (line.concept,),
            line.label,
            rule.release,
            flag=occurrence.flag,
            typo=occurrence.typo,
            basis=Basis.SEEN,
            decision=rule.key,
        )
    judgement = rule.judgement
    keeps_the_span = not judgement.words_before and not judgement.words_after
    if judgement.verdict == Verdict.LINK and judgement.concept == occurrence.name.suggested and keeps_the_span:
        return None
    link = _as_suggested(occurrence)
    return link and replace(link, basis=Basis.SEEN, decision=rule.key, confidence=None)


def _as_suggested(occurrence: Occurrence) -> CheckedLink | None:
    if occurrence.name.source != Source.SUGGESTED:
        return None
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


def _is_at(line: ReviewedLine, occurrence: Occurrence) -> bool:
    return line.start < occurrence.end and occurrence.start < line.end


def _without_overlaps(links: Iterable[tuple[CheckedLink, bool]]) -> list[CheckedLink]:
    """Each link comes with whether the run suggested its very span. Such spans may overlap, as the run had them.

    Where a decision made a span, the longer link stays or, of two as long, the one that a decision reached.
    """
    kept: list[tuple[CheckedLink, bool]] = []
    for link, is_runs in sorted(links, key=lambda pair: (pair[0].start - pair[0].end, pair[0].decision is None)):
        rivals = [other_is_runs for other, other_is_runs in kept if other.start < link.end and link.start < other.end]
        if not rivals or (is_runs and all(rivals)):
            kept.append((link, is_runs))
    return sorted((link for link, _ in kept), key=lambda link: link.offsets)
