"""Which rule reaches an occurrence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from annotator.checking.history import histories, in_force, judgement_of, scope_of
from annotator.checking.records import Name, Rule
from annotator.checking.text_matching import is_abbreviation
from annotator.models import Corpus, Source, TermDecision, Verdict
from ontology.grouping import group_by_key


class Rules:
    def __init__(self, rules: Iterable[Rule]) -> None:
        """Give the oldest first."""
        self._by_term = group_by_key((rule.scope.name.term, rule) for rule in rules)

    @classmethod
    def of(cls, corpus: Corpus, terms: Collection[str] | None = None) -> Rules:
        decisions = filter(None, map(in_force, histories(corpus, terms).values()))
        return cls(map(rule_of, sorted(decisions, key=lambda decision: (decision.at, decision.pk))))

    def __iter__(self) -> Iterator[Rule]:
        return (rule for rules in self._by_term.values() for rule in rules)

    def for_term(self, term: str) -> list[Rule]:
        return self._by_term.get(term, [])

    def added_names(self) -> dict[str, str]:
        """The printed form, by term, of each name that is looked for in the text itself."""
        added = (rule for rule in self if rule.scope.name.source == Source.ADDED)
        return {rule.scope.name.term: rule.text for rule in added}

    def reaching(self, name: Name, text: str, before: str = "", after: str = "") -> Rule | None:
        """The rule for an occurrence with this printed text and these neighbours.

        A rule for a part goes before one for the whole name. A sense that the name did not have when it was decided,
        as when a later run gives it another concept, follows its decisions if those agree, unless it has one
        of its own that is as narrow.
        """
        fitting = [rule for rule in self.for_term(name.term) if rule.scope.has_neighbours(before, after)]
        own_rules = [rule for rule in fitting if rule.scope.name == name]
        own = _narrowest(own_rules) if own_rules else None
        if name.source == Source.ADDED or len(own_rules) == len(fitting):
            return own
        narrower = [rule for rule in fitting if own is None or rule.scope.words > own.scope.words]
        by_sense = group_by_key((rule.scope.name, rule) for rule in narrower if _carries_over(rule, name, text))
        others = [_narrowest(rules) for rules in by_sense.values()]
        outcomes = {(rule.judgement.verdict, rule.judgement.concept) for rule in others}
        return _narrowest(others) if len(outcomes) == 1 else own


def rule_of(decision: TermDecision) -> Rule:
    return Rule(
        decision.key,
        scope_of(decision),
        judgement_of(decision),
        decision.text,
        decision.label,
        decision.release,
        frozenset(map(tuple, decision.other_senses)),
    )


def _narrowest(rules: list[Rule]) -> Rule:
    """Of several that are as narrow, the newest."""
    return max(reversed(rules), key=lambda rule: rule.scope.words)


def _carries_over(rule: Rule, name: Name, text: str) -> bool:
    if (name.source, name.suggested) in rule.other_senses:
        return False
    # That the places which the linker passed over are no disease says nothing of one that it has now picked out.
    if rule.scope.name.source == Source.ADDED and rule.judgement.verdict == Verdict.NONE:
        return False
    return is_abbreviation(text) or not is_abbreviation(rule.text)  # "AIDS" says nothing of "aid"
