"""The contradictions of gold as a curator meets them, rule by rule, and what the curator does about one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.safestring import SafeString

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.exposure import record_help, record_review_help
from annotator.checking import history
from annotator.checking.records import Line, Rule
from annotator.models import KeptDifference, Membership, Passage, TermDecision
from annotator.models.exposures import OTHERS_LABELS
from annotator.review import descriptions
from annotator.review.differences.gold import Comparison, GoldComparer, gold_passages_for
from annotator.web.highlights import Highlight, concept_title, excerpt
from ontology.errors import InputError
from ontology.grouping import group_by_key

# A thousand paragraphs of period text, with rules on most of their suggestions, are compared in under a second.
PASSAGES_A_REQUEST = 1000
RULES_A_REQUEST = 20
PLACES_A_RULE = 5
CHANGED = "The rule or the gold has changed there since you opened the page, so this changed nothing more."


@dataclass(frozen=True, slots=True)
class Place:
    comparison: Comparison
    passage: Passage
    excerpt: SafeString


@dataclass(frozen=True, slots=True)
class ContradictingRule:
    rule: Rule
    decision: TermDecision | None  # none for a rule from a file of names
    words: str
    part: str
    url: str
    differing: int  # places
    agreeing: int
    places: list[Place]  # the first few


@dataclass(frozen=True, slots=True)
class Contradictions:
    """In one stretch of the gold passages."""

    rules: list[ContradictingRule]
    more_rules: int
    kept: int  # places that a curator left as they are
    compared: int  # passages, with those of earlier stretches
    total: int
    reached: int  # the number of the last passage


def contradictions(curator: Membership, after: int = 0, kept: bool = False) -> Contradictions:
    """Past the passage with the number `after`. `kept` asks for those that were left. What is shown is help."""
    passages = gold_passages_for(curator)
    rows = list(
        passages.filter(number__gt=after).order_by("number").values_list("pk", "text", "number")[:PASSAGES_A_REQUEST]
    )
    reached = (rows[-1][2] or 0) if rows else after
    compared = list(GoldComparer(curator).compare({pk: text for pk, text, _ in rows}))
    left = set(KeptDifference.objects.filter(passage__corpus=curator.corpus).values_list("passage", "digest"))
    by_is_left = group_by_key(((each.occurrence.passage, each.digest) in left, each) for each in compared if each.kind)
    by_rule = group_by_key((each.rule.key, each) for each in by_is_left.get(kept, []))
    first = sorted(by_rule.values(), key=len, reverse=True)[:RULES_A_REQUEST]
    return Contradictions(
        _rules(curator, first, Counter(each.rule.key for each in compared if not each.kind)),
        len(by_rule) - len(first),
        len(by_is_left.get(True, [])),
        passages.filter(number__lte=reached).count(),
        passages.count(),
        reached,
    )


def _rules(curator: Membership, groups: Sequence[list[Comparison]], agreeing: Counter[UUID]) -> list[ContradictingRule]:
    corpus = curator.corpus
    shown = {each.occurrence.passage for group in groups for each in group[:PLACES_A_RULE]}
    record_review_help(curator.user, shown)
    record_help(curator.user, shown, OTHERS_LABELS)
    passages = corpus.passages.select_related("document").in_bulk(shown)
    stored = corpus.term_decisions.filter(key__in=[group[0].rule.key for group in groups]).select_related("user")
    decisions = {decision.key: decision for decision in stored}
    rules = []
    for group in groups:
        rule, first = group[0].rule, group[0].occurrence
        rules.append(
            ContradictingRule(
                rule,
                decisions.get(rule.key),
                descriptions.rule_in_words(rule, first.name),
                descriptions.part_in_words(rule.scope),
                descriptions.deciding_url(corpus.pk, rule.scope._replace(name=first.name), first.text),
                len(group),
                agreeing[rule.key],
                [_place(each, passages[each.occurrence.passage]) for each in group[:PLACES_A_RULE]],
            )
        )
    return rules


def _place(comparison: Comparison, passage: Passage) -> Place:
    words = comparison.link or comparison.occurrence
    highlights = [Highlight(words.start, words.end, "found")]
    highlights += [Highlight(each.start, each.end, "gold", f"Gold: {concept_title(each)}") for each in comparison.gold]
    return Place(comparison, passage, excerpt(passage.text, highlights))


def find_contradiction(curator: Membership, number: int, digest: str) -> Comparison:
    """The one that a page showed, if it is still as it was shown."""
    texts = dict(gold_passages_for(curator).filter(number=number).values_list("pk", "text"))
    for comparison in GoldComparer(curator).compare(texts):
        if comparison.kind and comparison.digest == digest:
            return comparison
    raise InputError(CHANGED)


def make_exception(curator: Membership, comparison: Comparison) -> None:
    """Decide the same again, with this line an exception. It takes gold's concept, if gold has these very words."""
    corpus, rule, place = curator.corpus, comparison.rule, comparison.occurrence
    scope = rule.scope._replace(name=place.name) if rule.file else rule.scope
    decisions = history.histories(corpus, [scope.name.term]).get(scope, [])
    current = history.in_force(decisions)
    if current and current.key != rule.key:
        raise InputError(CHANGED)
    if history.reviewers_differ(decisions):
        raise InputError(f"Reviewers differ on “{rule.text[:80]}”; choose between their decisions first.")
    actions.decide_term(
        curator.user,
        corpus,
        scope,
        rule.text,
        rule.judgement,
        release=vocabulary.current_release(),
        lines=[Line(place.passage, place.start, place.end, place.text, True, comparison.gold_concept)],
        seen=[decision.key for decision in decisions],
        settles=True,
    )


def keep(curator: Membership, comparison: Comparison) -> None:
    """Leave both as they are. No curator is asked again while they stay so."""
    decision = curator.corpus.term_decisions.filter(key=comparison.rule.key).first()
    place = {"passage_id": comparison.occurrence.passage, "digest": comparison.digest}
    if not KeptDifference.objects.filter(**place).exists():
        KeptDifference.objects.get_or_create(**place, decision=decision, defaults={"user": curator.user})


def ask_again(comparison: Comparison) -> None:
    KeptDifference.objects.filter(passage=comparison.occurrence.passage, digest=comparison.digest).delete()
