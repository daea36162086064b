"""What applying a sheet would change, and which of its rows are bad or stale. Nothing is stored here."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from annotator.checking.history import judgement_of, scope_of, standing
from annotator.checking.records import Judgement
from annotator.checking.rules_in_force import rule_of
from annotator.formats.caseless import caseless
from annotator.formats.review_sheet.reader import Sheet, SheetRow
from annotator.models import Corpus, Flag, TermDecision, User, Verdict
from annotator.models.spans import term_of
from annotator.progress import Progress
from annotator.review.sheets.cells import author_of, broader_under, flag_under, in_words, quoted
from annotator.review.sheets.entries import Entry, EntryReader
from annotator.review.sheets.known import KnownDecisions, Origin, corpus_digests, file_rule, ruling, state_digest
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.languages import printed_form
from ontology.release import Release

CLOCK_TICK = timedelta(milliseconds=20)  # by which a file's time may lag behind the clock


@dataclass(frozen=True, slots=True)
class Change:
    entry: Entry
    judgement: Judgement
    seen: frozenset[uuid.UUID]  # the decisions that it may take the place of
    replaces: str = ""  # the one in force, in words
    is_late: bool = False  # another reviewer's stays in force


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0  # rows that say what holds already
    bad: list[str] = field(default_factory=list)  # each a sentence that begins with the row's place
    stale: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unstored: list[str] = field(default_factory=list)  # what someone typed, and only the sheet holds


def plan_sheet(user: User | None, corpus: Corpus, sheet: Sheet, release: Release, progress: Progress) -> Plan:
    """Raises `InputError` for a sheet of another corpus."""
    _check_corpus(corpus, sheet)
    planner = _Planner(user, corpus, sheet)
    plan, reader = planner.plan, EntryReader(corpus, sheet, release)
    entries, good_rows = [], []
    for number, row in enumerate(sheet.rows):
        progress.show("Checking rows", number, len(sheet.rows))
        try:
            of_row = reader.entries(row)
        except InputError as error:
            plan.bad.append(f"{row.place}: {error}.")
            continue
        entries += of_row
        good_rows.append(row)
        if not of_row and (columns := reader.undecided_cells(row)):
            plan.unstored.append(f"{row.place}: its {' and '.join(map(quoted, columns))}, since it has no decision.")
    for same_scope in group_by_key((entry.scope, entry) for entry in entries).values():
        planner.add(same_scope)
    plan.unstored += _unstored_notes(corpus, good_rows, plan.changes)
    return plan


def name_in_words(entry: Entry) -> str:
    before, after = entry.scope.before, entry.scope.after
    neighbours = (f" after {quoted(before)}" if before else "") + (f" before {quoted(after)}" if after else "")
    return quoted(entry.text) + neighbours


def _unstored_notes(corpus: Corpus, rows: Sequence[SheetRow], changes: Sequence[Change]) -> list[str]:
    stored = set(corpus.term_decisions.exclude(comment="").values_list("term", "comment"))
    stored.update((change.entry.scope.name.term, change.entry.comment) for change in changes)
    sentences = []
    for row in rows:
        comment, texts = row["comment"], (row["term"], row.key.text if row.key else "")
        if comment and not any((term_of(text), comment) in stored for text in texts):
            sentences.append(f"{row.place}: the comment {quoted(comment)}, which needs a new or changed decision.")
    if with_others := [row for row in rows if row.has_other_cells]:
        sentences.append(f"{with_others[0].place}, and any other: the cells in columns that were added.")
    return sentences


def _check_corpus(corpus: Corpus, sheet: Sheet) -> None:
    name, identity = corpus_digests(corpus)
    names_of_keyed_rows = {row["corpus"] for row in sheet.rows if row.key}

    def is_of_another(row: SheetRow) -> bool:
        if row.key:
            return row.key.corpus_name != name and row.key.corpus_identity != identity
        is_named = row["corpus"] and row["corpus"] not in names_of_keyed_rows
        return bool(is_named) and caseless(row["corpus"]) != caseless(" ".join(corpus.name.split()))

    if row := next(filter(is_of_another, sheet.rows), None):
        other = f"the corpus {quoted(row['corpus'])}" if row["corpus"] else "another corpus"
        raise InputError(
            f"{sheet.name}, {row.place}: this was written for {other}, not “{corpus}”. Nothing was applied."
        )


class _Planner:
    def __init__(self, user: User | None, corpus: Corpus, sheet: Sheet) -> None:
        self.plan = Plan()
        self._origin = Origin.of(user.pk if user else None, sheet.name, sheet.written)
        self._saved_at = sheet.saved_at
        self._known = KnownDecisions(corpus)

    def add(self, entries: Sequence[Entry]) -> None:
        """The rows on one scope."""
        decisions = self._known.bearing_on(entries[0].scope)
        others = [each for each in decisions if not self._origin.made(each)]
        current = ruling(entries[0].scope, entries[0].text, decisions)
        filled = sorted((entry for entry in entries if entry.verdict), key=lambda entry: entry.key is None)
        if not filled:
            if current and self._origin.made(current):
                self._remark_on_emptied(entries[0], current)
            return
        for entry in filter(_marks_no_disease, filled):
            self.plan.unstored.append(f"{entry.place}: its flag or “broader”, since it is not a disease.")
        earlier = ruling(filled[0].scope, filled[0].text, others)
        rule = rule_of(earlier) if earlier else file_rule(filled[0].listed, filled[0].scope)
        judgements = [_judgement(entry, rule.judgement if rule else None) for entry in filled]
        if any(judgement != judgements[0] for judgement in judgements):
            places = " and ".join(entry.place for entry in entries if entry.verdict)
            self.plan.bad.append(f"{places}: they say different things of {name_in_words(filled[0])}; keep one.")
        elif current and judgement_of(current) == judgements[0]:
            self.plan.unchanged += 1
        else:
            self._add_change(filled[0], judgements[0], current, decisions)

    def _add_change(
        self, entry: Entry, judgement: Judgement, current: TermDecision | None, decisions: Sequence[TermDecision]
    ) -> None:
        cause = self._why_stale(entry, judgement, current, decisions)
        if not cause:
            seen = frozenset(each.key for each in decisions)
            self.plan.changes.append(Change(entry, judgement, seen, _described(current) if current else ""))
        elif current and self._is_second_opinion(entry, current, decisions):
            self.plan.changes.append(Change(entry, judgement, frozenset(), _described(current), is_late=True))
        elif any(self._origin.made(each) and judgement_of(each) == judgement for each in standing(decisions)):
            self.plan.unchanged += 1  # it is stored, and a curator has still to choose between it and another's
        else:
            self.plan.stale.append(f"{entry.place}: {name_in_words(entry)} {cause}.")

    def _why_stale(
        self, entry: Entry, judgement: Judgement, current: TermDecision | None, decisions: Sequence[TermDecision]
    ) -> str:
        own = [each for each in decisions if self._origin.made(each)]
        others = [each for each in decisions if each not in own]
        now = f"is now {_described(current)}" if current else "is now undecided"
        if entry.key and state_digest(others) != entry.key.known:
            return f"has been decided or undone since the sheet was written, and {now}"
        if not entry.key and current and (entry.has_lost_its_key or current not in own):
            return f"{now}, and the row lacks the column “key”, which would show that this was known"
        if any(each.sheet and each.sheet.at > self._saved_at + CLOCK_TICK for each in own):
            return f"was decided by a file of this name after this one was saved, and {now}"
        if not entry.key and any(judgement_of(each) == judgement for each in others):
            return f"was decided so before, which has been undone, and {now}"
        if any(judgement_of(each) == judgement for each in own):
            return f"was decided so by this sheet before, which has been changed or undone, and {now}"
        return ""

    def _is_second_opinion(self, entry: Entry, current: TermDecision, decisions: Sequence[TermDecision]) -> bool:
        """Whether it can be kept for a curator, in the place of nothing that its author has said."""
        author = self._origin.author
        is_first_word = author is not None and all(each.user_id != author for each in decisions)
        is_same_outcome = (current.verdict, current.concept) == (entry.verdict, entry.concept)
        return is_first_word and scope_of(current) == entry.scope and not current.settles and not is_same_outcome

    def _remark_on_emptied(self, entry: Entry, current: TermDecision) -> None:
        self.plan.remarks.append(
            f"{entry.place}: {name_in_words(entry)} stays {_described(current)}, as this sheet had it before. "
            "Emptying a cell takes nothing back."
        )


def _marks_no_disease(entry: Entry) -> bool:
    """With a flag or as broader, where the sheet did not come with that mark."""
    flag, broader = (entry.listed.flag, entry.listed.broader) if entry.listed else (Flag.NONE, False)
    has_marks = entry.flag not in (None, Flag.NONE, flag) or bool(entry.broader and not broader)
    return entry.verdict == Verdict.NONE and has_marks


def _judgement(entry: Entry, earlier: Judgement | None) -> Judgement:
    """What the row does not change stays as the decision before it had it."""
    if entry.verdict == Verdict.NONE:
        return Judgement(Verdict.NONE)
    judgement = Judgement(Verdict.LINK, entry.concept)
    if earlier and earlier.verdict == Verdict.LINK:
        broader = earlier.broader if earlier.concept == entry.concept else None
        judgement = replace(earlier, concept=entry.concept, broader=broader)
    listed = entry.listed
    if entry.flag and entry.flag != flag_under(judgement, entry.text, listed.flag if listed else ""):
        other_forms = {form: flag for form, flag in judgement.flags.items() if form != printed_form(entry.text)}
        judgement = replace(judgement, flags=other_forms | {"": entry.flag})
    is_broader = broader_under(judgement, entry.scope.name.suggested, bool(listed and listed.broader))
    return judgement if entry.broader in (None, is_broader) else replace(judgement, broader=entry.broader)


def _described(decision: TermDecision) -> str:
    return f"{in_words(decision.verdict, decision.concept, decision.label)}, by {author_of(decision)}"
