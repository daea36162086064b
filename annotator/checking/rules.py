"""Which rule reaches an occurrence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from annotator.checking.history import are_one
from annotator.checking.records import Name, Rule
from annotator.checking.rules_in_force import rules_in_force
from annotator.checking.team_names import file_rules
from annotator.checking.text_matching import is_abbreviation
from annotator.models import Corpus, Source, Verdict
from annotator.models.spans import term_of
from ontology.concept import namespace_of
from ontology.grouping import group_by_key


class Rules:
    """The team's names in one corpus: its own decisions and, below those, the rules from the site's files of names."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        """Give the oldest first."""
        self._by_term = group_by_key((rule.scope.name.term, rule) for rule in rules)

    @classmethod
    def of(cls, corpus: Corpus, terms: Collection[str] | None = None, *, files: bool = True) -> Rules:
        own = rules_in_force(corpus, terms)
        return cls([*(rules_from_files(corpus, terms) if files else ()), *own])

    def __iter__(self) -> Iterator[Rule]:
        return (rule for rules in self._by_term.values() for rule in rules)

    def for_term(self, term: str) -> list[Rule]:
        return self._by_term.get(term, [])

    def added_names(self) -> dict[str, str]:
        """The printed form, by term, of each name that is looked for in the text itself."""
        added = (rule for rule in self if rule.scope.name.source == Source.ADDED)
        return {rule.scope.name.term: rule.text for rule in added}

    def linking(self, text: str) -> list[Rule]:
        """The decisions that give these very words a concept; the corpus's own first, and the whole before its parts.

        Not a file's plain rows, which are in the lexicon for everyone.
        """
        decided = [rule for rule in reversed(self.for_term(term_of(text))) if not rule.sources]
        linked = [rule for rule in decided if rule.judgement.concept]
        rules = [rule for rule in linked if not rule.judgement.words_before and not rule.judgement.words_after]
        return sorted(rules, key=lambda rule: (bool(rule.file), rule.scope.words))

    def reaching(self, name: Name, text: str, before: str = "", after: str = "") -> Rule | None:
        """The rule for an occurrence with this printed text and these neighbours.

        A rule for a part goes before one for the whole name. A sense that the name did not have when it was decided,
        as when a later run gives it another concept, follows its decisions if those agree.
        """
        fitting = [rule for rule in self.for_term(name.term) if rule.scope.has_neighbours(before, after)]
        own = [rule for rule in fitting if not rule.file]
        decided = _decided(own, name, text)
        if decided or len(own) == len(fitting):
            return decided
        exported = [rule for rule in fitting if rule.file and not rule.sources]
        from_file = _decided(exported, name, text) or _listed(fitting, name, text)
        if from_file is None:
            return None
        # A file that reviewers have overruled stays so, when a later run picks out the words or passes them over.
        return _agreed([rule for rule in own if _is_new_to(rule, name, text)]) or from_file


def added_names_in(corpus: Corpus) -> dict[str, str]:
    """What `Rules.of(corpus).added_names()` gives, without reading all the other decisions."""
    added = corpus.term_decisions.filter(source=Source.ADDED, withdrawn_at=None).order_by()
    terms = set(added.values_list("term", flat=True))
    return Rules([*rules_from_files(corpus), *rules_in_force(corpus, terms)]).added_names()


def rules_from_files(corpus: Corpus, terms: Collection[str] | None = None) -> Iterator[Rule]:
    by_term = file_rules()
    for term in by_term if terms is None else dict.fromkeys(terms):
        for rule in by_term.get(term, ()):
            concept = rule.judgement.concept
            if not concept or not corpus.namespaces or namespace_of(concept) in corpus.namespaces:
                yield rule


def _decided(rules: list[Rule], name: Name, text: str) -> Rule | None:
    """The decision on this very sense, unless a narrower one carries over from an earlier sense."""
    same_sense = [rule for rule in rules if rule.scope.name == name]
    carried = [rule for rule in rules if rule.scope.name != name and _carries_over(rule, name, text)]
    if not same_sense:
        return _agreed(carried)
    narrowest = _narrowest(same_sense)
    return _agreed([rule for rule in carried if rule.scope.words > narrowest.scope.words]) or narrowest


def _listed(rules: list[Rule], name: Name, text: str) -> Rule | None:
    """Of a file's plain rows. "AIDS" says nothing of "aids", nor does it stop being a disease because that is none."""
    listed = [rule for rule in rules if name.source in rule.sources]
    alike = [rule for rule in listed if is_abbreviation(rule.text) == _is_in_capitals(text)]
    if not alike and _is_in_capitals(text):  # as in a heading
        alike = [rule for rule in listed if rule.judgement.verdict == Verdict.LINK]
    return _narrowest(alike) if alike else None


def _agreed(rules: list[Rule]) -> Rule | None:
    """The narrowest, if the decisions on all of their senses come to the same."""
    by_sense = group_by_key((rule.scope.name, rule) for rule in rules)
    narrowest = [_narrowest(each) for each in by_sense.values()]
    verdicts = {rule.judgement.verdict for rule in narrowest}
    is_agreed = len(verdicts) == 1 and are_one(*(rule.judgement.concept for rule in narrowest))
    return _narrowest(narrowest) if is_agreed else None


def _narrowest(rules: list[Rule]) -> Rule:
    """Of several that are as narrow, the newest."""
    return max(reversed(rules), key=lambda rule: rule.scope.words)


def _carries_over(rule: Rule, name: Name, text: str) -> bool:
    if name.source == Source.ADDED:
        return False
    # That the places which the linker passed over are no disease says nothing of one that it has now picked out.
    is_for_all_passed_over = rule.scope.name.source == Source.ADDED and not rule.scope.words
    if is_for_all_passed_over and rule.judgement.verdict == Verdict.NONE:
        return False
    return _is_new_to(rule, name, text)


def _is_new_to(rule: Rule, name: Name, text: str) -> bool:
    """Whether this is the rule's name, in a sense that its reviewer did not have beside it."""
    if (name.source, name.suggested) in rule.other_senses:
        return False
    return _is_in_capitals(text) or not is_abbreviation(rule.text)  # "AIDS" says nothing of "aid"


def _is_in_capitals(text: str) -> bool:
    """An abbreviation, or its plural."""
    return is_abbreviation(text.removesuffix("s"))
