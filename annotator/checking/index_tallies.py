"""The index's counts: of each name's occurrences, by their form and by the rule that reaches them."""

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple

from django.db.models import Q

from annotator.checking.index_statements import for_each, insert, quoted
from annotator.checking.records import Name, Rule, Scope
from annotator.checking.rules import Rules
from annotator.models import IndexedName, IndexedOccurrence, NameTally
from annotator.models.name_index import MILLION

MOST_PARTS_IN_A_QUERY = 50  # with more, all of a name's occurrences are read


class Form(NamedTuple):
    text: str
    flag: str
    broader: bool
    year: int
    language: str


class Outcome(NamedTuple):
    rule: int = 0
    new_concept: str = ""
    new_flag: str = ""


def rule_number(rule: Rule) -> int:
    """As `NameTally.rule` has it. It need only tell one term's rules apart."""
    number = 1 + rule.key.int % 2**46
    return -number if rule.file else number


def outcome_of(rules: Rules, name: Name, form: Form, before: str = "", after: str = "") -> Outcome:
    rule = rules.reaching(name, form.text, before, after) if rules.for_term(name.term) else None
    if rule is None:
        return Outcome()
    concept, flag = rule.judgement.concept, rule.flag_of(form.text)
    return Outcome(rule_number(rule), "" if concept == name.suggested else concept, "" if flag == form.flag else flag)


class TallyChanges:
    """How tallies must change. Names' totals change with them, and a name goes with its last occurrence."""

    def __init__(self) -> None:
        self._sums: dict[tuple[Name, Form, Outcome], list[int]] = defaultdict(lambda: [0, 0])

    def add(self, name: Name, form: Form, outcome: Outcome, count: int, confidence_sum: int) -> None:
        sums = self._sums[name, form, outcome]
        sums[0] += count
        sums[1] += confidence_sum

    def recount(self, name_ids: Mapping[Name, int], rules: Rules) -> None:
        """Move these names' stored occurrences to the rules that now reach them."""
        names = {pk: name for name, pk in name_ids.items()}
        outcome = cache(lambda *occurrence: outcome_of(rules, *occurrence))
        tallies = NameTally.objects.filter(name__in=names)
        for pk, count, confidence_sum, *columns in tallies.values_list("name", "count", "confidence_sum", *_KEY):
            name, form = names[pk], Form(*columns[: len(Form._fields)])
            old, new = Outcome(*columns[len(Form._fields) :]), outcome(name, _without_document(form))
            if old != new:
                self.add(name, form, old, -count, -confidence_sum)
                self.add(name, form, new, count, confidence_sum)
        for pk, name in names.items():
            parts = [rule.scope for rule in rules.for_term(name.term) if rule.scope.words]
            for form, before, after, confidence in _in_parts(pk, parts):
                printed = _without_document(form)
                self.add(name, form, outcome(name, printed), -1, -confidence)
                self.add(name, form, outcome(name, printed, before, after), 1, confidence)
        self._sums = {key: sums for key, sums in self._sums.items() if any(sums)}

    def __len__(self) -> int:
        return len(self._sums)

    def write(self, name_ids: Mapping[Name, int]) -> None:
        rows = [(name_ids[name], *form, *outcome, *sums) for (name, form, outcome), sums in self._sums.items()]
        table, key = NameTally._meta.db_table, ("name_id", *_KEY)
        adding = (
            f"ON CONFLICT ({quoted(key)}) DO UPDATE SET count = {table}.count + excluded.count, "
            f"confidence_sum = {table}.confidence_sum + excluded.confidence_sum"
        )
        insert(NameTally, (*key, "count", "confidence_sum"), rows, adding)
        self._write_totals(name_ids)

    def _write_totals(self, name_ids: Mapping[Name, int]) -> None:
        totals: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        shrunk = set()
        for (name, _, outcome), sums in self._sums.items():
            for place, amount in enumerate(sums if outcome.rule else sums + sums):
                totals[name_ids[name]][place] += amount
            if sums[0] <= 0:
                shrunk.add((name_ids[name],))
        names, tallies = IndexedName._meta.db_table, NameTally._meta.db_table
        columns = ("count", "confidence_sum", "unchecked", "unchecked_confidence")
        adding = ", ".join(f"{column} = {column} + %s" for column in columns)
        for_each(f"UPDATE {names} SET {adding} WHERE id = %s", [(*sums, pk) for pk, sums in totals.items()])
        # An occurrence that goes just after a decision is taken from the wrong tally, until its name is recounted.
        for_each(f"DELETE FROM {tallies} WHERE name_id = %s AND count = 0 AND confidence_sum = 0", list(shrunk))
        emptied = f"FROM {names} WHERE id = %s AND count = 0"
        for_each(f"DELETE FROM {tallies} WHERE name_id = (SELECT id {emptied})", list(shrunk))
        for_each(f"DELETE {emptied}", list(shrunk))


_KEY = (*Form._fields, *Outcome._fields)


def _without_document(form: Form) -> Form:
    """Which has no bearing on the rule."""
    return Form(form.text, form.flag, False, 0, "")


def _in_parts(name_id: int, parts: Sequence[Scope]) -> Iterator[tuple[Form, str, str, int]]:
    """At least the occurrences in these parts, with no more of their neighbours than any part asks about."""
    if not parts:
        return
    rows = IndexedOccurrence.objects.filter(name=name_id)
    if len(parts) <= MOST_PARTS_IN_A_QUERY:
        beside = (Q(before__endswith=part.before, after__startswith=part.after) for part in parts)
        rows = rows.filter(reduce(operator.or_, beside))
    most_before = max(len(part.before.split()) for part in parts)
    most_after = max(len(part.after.split()) for part in parts)
    for before, after, confidence, *form in rows.values_list("before", "after", "confidence", *Form._fields):
        nearest_before = " ".join(before.split()[-most_before:]) if most_before else ""
        yield Form(*form), nearest_before, " ".join(after.split()[:most_after]), round(confidence * MILLION)
