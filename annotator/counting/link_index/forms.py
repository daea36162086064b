"""A passage's checked and suggested links as rows, each of a form that tells whether a decision would change it.

Every occurrence has a row, linked or not. So a decision is followed by reading the few forms of its term, and only the
passages of those that it changes are done again.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from annotator.checking.links import CheckedLink, Checker, Working
from annotator.checking.records import Name, Occurrence, Rule, Scope
from annotator.checking.rules import Rules
from annotator.models import Flag, Source
from annotator.models.link_index import BETWEEN_CONCEPTS
from ontology.grouping import group_by_key

NO_LINK = "-"  # an outcome; a link with no concept has the empty one, since it can still be in another's way


class Form(NamedTuple):
    text: str
    checked: str = ""  # the concepts of the mention in that tier; empty if it is none there
    suggested: str = ""
    # The occurrence. A checked mention that no one occurrence stands for has a row of its own, with no source.
    term: str = ""
    source: str = ""
    run_concept: str = ""
    run_flag: str = Flag.NONE.value
    before: str = ""  # as much of its neighbours as the rules that fit it ask about
    after: str = ""
    # Whether only its rule's concept bears on the passage's links. Not so where it is resized or has an exception, or
    # where its link crosses another, as it then matters which of them a decision has reached.
    is_plain: bool = False
    outcome: str = ""  # for a plain one, its concept; otherwise a digest of its rules
    # These two are of the checked tier. A plain form's are changed in place.
    is_decided: bool = False
    is_flagged: bool = False

    @property
    def scope(self) -> Scope:
        return Scope(Name(self.term, self.source, self.run_concept), self.before, self.after)

    def id_in(self, corpus_id: int) -> int:
        """It is a digest, so that rows can be written without looking their forms up."""
        lasting = self[:-2] if self.is_plain else self[:]
        return int.from_bytes(_digest((corpus_id, lasting))[:8], signed=True)


class Row(NamedTuple):
    form: Form
    start: int
    end: int
    before: str = ""
    after: str = ""


def rows_of(working: Working, checker: Checker) -> Iterator[Row]:
    """A mention is in one row for each tier, whatever its number of concepts."""
    checked = group_by_key((link.offsets, link) for link in working.links if link.concept)
    suggested = group_by_key(
        ((each.start, each.end), each)
        for each, _ in working.made
        if each.name.source == Source.SUGGESTED and each.name.suggested
    )
    for occurrence, link in working.made:
        offsets = occurrence.start, occurrence.end
        form = _form_of(occurrence, link, working, checker)
        if form.is_plain and link and offsets in checked:
            form = form._replace(checked=_joined(each.concept for each in checked.pop(offsets)))
        alike = suggested.get(offsets)
        if alike and occurrence is max(alike, key=lambda each: each.flag != Flag.NONE):
            form = form._replace(suggested=_joined(each.name.suggested for each in alike))
        yield Row(form, *offsets, occurrence.before, occurrence.after)
    for offsets, links in checked.items():
        form = Form(
            links[0].text,
            checked=_joined(link.concept for link in links),
            is_decided=any(link.is_decided for link in links),
            is_flagged=any(link.flag != Flag.NONE for link in links),
        )
        yield Row(form, *offsets)


def under_present_rules(form: Form, checker: Checker) -> Form:
    """An occurrence's form with its outcome worked out again. If that is another, so may its passages' links be."""
    if not form.is_plain or _is_resized(form, checker.rules):
        return form._replace(outcome=_digest_of_rules(form, checker))
    occurrence = Occurrence(0, 0, len(form.text), form.text, *form.scope, flag=form.run_flag)
    return _as_plain(form, checker.link_of(form.text, occurrence))


def parts_of(rules: Rules, term: str) -> list[Scope]:
    return [rule.scope for rule in rules.for_term(term) if rule.scope.words]


def _form_of(occurrence: Occurrence, link: CheckedLink | None, working: Working, checker: Checker) -> Form:
    name = occurrence.name
    fitting = [
        part for part in parts_of(checker.rules, name.term) if part.has_neighbours(occurrence.before, occurrence.after)
    ]
    form = Form(
        occurrence.text,
        term=name.term,
        source=str(name.source),
        run_concept=name.suggested,
        run_flag=str(occurrence.flag),
        before=max((part.before for part in fitting), key=len, default=""),
        after=max((part.after for part in fitting), key=len, default=""),
    )
    has_exception = any(line.is_exception and _overlap(line.start, line.end, occurrence) for line in working.lines)
    if has_exception or _is_resized(form, checker.rules) or (link and _is_contested(link, working.made)):
        return form._replace(outcome=_digest_of_rules(form, checker))
    return _as_plain(form, link)


def _as_plain(form: Form, link: CheckedLink | None) -> Form:
    return form._replace(
        is_plain=True,
        outcome=link.concept if link else NO_LINK,
        is_decided=bool(link and link.is_decided),
        is_flagged=bool(link and link.flag != Flag.NONE),
    )


def _rule_of(form: Form, rules: Rules) -> Rule | None:
    return rules.reaching(form.scope.name, form.text, form.before, form.after) if rules.for_term(form.term) else None


def _is_resized(form: Form, rules: Rules) -> bool:
    rule = _rule_of(form, rules)
    return rule is not None and bool(rule.judgement.words_before or rule.judgement.words_after)


def _is_contested(link: CheckedLink, made: Sequence[tuple[Occurrence, CheckedLink | None]]) -> bool:
    """Whether another has the same words, or crosses it. One within a longer one fares alike, decided or not."""
    for _, other in made:
        if other and other is not link and _overlap(other.start, other.end, link):
            is_nested = (other.start - link.start) * (other.end - link.end) <= 0
            if not is_nested or other.offsets == link.offsets:
                return True
    return False


def _overlap(start: int, end: int, other: Occurrence | CheckedLink) -> bool:
    return start < other.end and other.start < end


def _digest_of_rules(form: Form, checker: Checker) -> str:
    """An exception to a part's rule falls back on the rule for the whole name, so that counts too."""
    replaced = checker.replacements.concept
    rules = _rule_of(form, checker.rules), _rule_of(form._replace(before="", after=""), checker.rules)
    said = [rule and (rule.judgement, rule.text, rule.file, replaced(rule.judgement.concept)) for rule in rules]
    return _digest((replaced(form.run_concept), said)).hex()[:20]


def _digest(value: object) -> bytes:
    return hashlib.sha256(repr(value).encode()).digest()


def _joined(concepts: Iterable[str]) -> str:
    return BETWEEN_CONCEPTS.join(sorted(set(concepts)))
