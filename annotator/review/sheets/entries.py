"""What each row of a sheet asks for: which name it means, and what it says of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from annotator.checking.neighbours import MOST_NEIGHBOURS, neighbour_key
from annotator.checking.records import Name, Scope
from annotator.formats.review_sheet.keys import RowKey
from annotator.formats.review_sheet.reader import Sheet, SheetRow
from annotator.formats.review_sheet.writer import NO_CONCEPT, NONE, RIGHT
from annotator.models import Corpus, Source, Verdict
from annotator.models.spans import KEY_LIMIT, term_of
from annotator.review.concordance import concordance
from annotator.review.names import FREQUENT, ListedName
from annotator.review.sheets.cells import checked_concept, concept_in, quoted, read_broader, read_decision, read_flag
from annotator.review.sheets.writing import names_by_term
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.release import Release

# What a spreadsheet leaves of a term that it took for a date, a number, a truth value or a formula.
CONVERTED = re.compile(r"[\d\W]*(?:[^\W\d]{1,9}[\d\W]*)?")
TRUTH_VALUES = ("true", "false", "wahr", "falsch", "vrai", "faux", "sant", "falskt")
FORMULA_ERROR = re.compile(r"#[^\W\d][\w/]*[?!]?|Err:\d+")
NOT_PLAIN = re.compile(r"[^a-z0-9]")


@dataclass(frozen=True, slots=True)
class Entry:
    """A row's word on one scope."""

    place: str
    scope: Scope
    text: str
    senses: tuple[Name, ...]  # the term's names, when the row was written
    listed: ListedName | None  # as the list has it now
    key: RowKey | None  # only if it was written for this very scope
    verdict: str  # empty if the row is as it was written, or has no decision
    concept: str = ""
    label: str = ""
    flag: str | None = None  # None where the row leaves it be
    broader: bool | None = None
    comment: str = ""


class EntryReader:
    def __init__(self, corpus: Corpus, sheet: Sheet, release: Release) -> None:
        self._corpus, self._release = corpus, release
        self._names = names_by_term(corpus)
        self._has_keys = bool(sheet.written)
        self._keys_in_place = {row.key for row in sheet.rows if row.key and _has_its_term(row, row.key)}
        self._keyless = group_by_key((_subject(row), row) for row in sheet.rows if not row.key)

    def entries(self, row: SheetRow) -> list[Entry]:
        """Raises `InputError` with the cause, which names no row."""
        decision = read_decision(row["decision"], self._release)
        if row.key and _has_its_term(row, row.key):
            return [self._as_written(row, row.key, decision)]
        if row.key and row.key not in self._keys_in_place:  # and so the row is no copy of another
            if decision or row.key.decision:
                raise InputError(
                    f"the row was written for {quoted(row.key.text)} and now reads {quoted(row['term'])}; put that "
                    "back, or undo any sorting that moved only some of the columns"
                )
            return []
        return self._made_by_hand(row, decision)

    def _as_written(self, row: SheetRow, key: RowKey, decision: str) -> Entry:
        name = Name(term_of(key.text), key.source, key.suggested)
        scope = Scope(name, _neighbours(row, "before", key.before), _neighbours(row, "after", key.after))
        is_same_scope = (scope.before, scope.after) == (key.before, key.after)
        flag = read_flag(row["flag"]) if "flag" in row.cells else key.flag
        broader = read_broader(row["broader"]) if "broader" in row.cells else key.broader
        marks = None if flag == key.flag else flag, None if broader == key.broader else broader
        is_untouched = is_same_scope and marks == (None, None) and decision in ("", self._written_decision(key))
        shown = concept_in(row["concept"], self._release)
        if shown and shown != self._release.resolve(key.suggested) and decision in ("", RIGHT, key.decision):
            raise InputError(f"its concept was changed to {shown.id}; write that under “decision” instead")
        senses = tuple(Name(name.term, *sense) for sense in key.senses)
        listed = next((each for each in self._names.get(name.term, []) if each.name == name), None)
        about = row.place, scope, key.text, senses, listed, key if is_same_scope else None
        if is_untouched:
            return Entry(*about, verdict="")
        if not decision:
            raise InputError("its flag, “broader” or neighbours were changed, but it has no decision")
        if not is_same_scope:
            self._check_occurs(scope, key.text)
        return Entry(*about, *self._outcome(decision, key.suggested), *marks, row["comment"])

    def _written_decision(self, key: RowKey) -> str:
        """As it reads now that a later release may have merged its concept into another."""
        concept = None if key.decision in (RIGHT, NONE, NO_CONCEPT) else self._release.resolve(key.decision)
        return concept.id if concept else key.decision

    def _made_by_hand(self, row: SheetRow, decision: str) -> list[Entry]:
        """Nothing tells what such a row once said, so a cell that is empty leaves things be."""
        typed_concept = row["concept"]
        if not decision and self._has_keys and typed_concept and not row["key"] and not row["count"]:
            decision, typed_concept = read_decision(typed_concept, self._release), ""  # a new row's term and id
        if not decision:
            return []
        term = term_of(row["term"])
        if not term:
            raise InputError("it has a decision but no term")
        if len(row["term"]) > KEY_LIMIT:
            raise InputError(f"its term has over {KEY_LIMIT} characters, the limit")
        shown = concept_in(typed_concept, self._release)
        concept = shown.id if shown else typed_concept
        names = self._names.get(term, [])
        # Someone who types a term means no rare dropped name, which the list has not shown them.
        known = names if row["count"] or row["source"] else [each for each in names if not _is_rare(each)]
        chosen = self._of_either_source(row, known, concept) or _names_meant(row, known, concept, decision)
        flag = read_flag(row["flag"]) if row["flag"] else None
        broader = read_broader(row["broader"]) if row["broader"] else None
        senses, entries = tuple(each.name for each in names), []
        targets: Sequence[ListedName | None] = chosen if chosen else (None,)
        for listed in targets:
            name, text = (listed.name, listed.text) if listed else (Name(term, Source.ADDED, ""), row["term"])
            scope = Scope(name, _neighbours(row, "before"), _neighbours(row, "after"))
            if scope.words or listed is None:
                self._check_occurs(scope, text)
            outcome = self._outcome(decision, concept or name.suggested)
            entries.append(Entry(row.place, scope, text, senses, listed, None, *outcome, flag, broader, row["comment"]))
        return entries

    def _of_either_source(self, row: SheetRow, names: Sequence[ListedName], concept: str) -> list[ListedName]:
        """A term may be both suggested and dropped with one concept, and its rows may have lost their sources."""
        fitting = [each for each in names if concept and each.name.suggested == concept]
        if len(fitting) < 2 or row["source"]:
            return []
        counted = [each for each in fitting if str(each.count) == row["count"]]
        if len(counted) == 1:
            return counted
        alike = self._keyless.get(_subject(row), [])
        if len({each["decision"].casefold() for each in alike}) > 1:
            raise InputError(
                f"{quoted(row['term'])} has rows that differ, and nothing tells which is of its suggested places and "
                "which of the dropped ones; say so in a column headed “source”"
            )
        return fitting if len(alike) > 1 else []

    def _outcome(self, decision: str, suggested: str) -> tuple[str, str, str]:
        """The verdict, the concept and its label."""
        if decision == NONE:
            return Verdict.NONE, "", ""
        if decision == RIGHT and not suggested:
            raise InputError(f"it has no concept that could be right; write a concept's id, or “{NO_CONCEPT}”")
        if decision == NO_CONCEPT:
            return Verdict.LINK, "", ""
        concept_id = suggested if decision == RIGHT else decision
        concept = checked_concept(concept_id, self._release, self._corpus.namespaces)
        return Verdict.LINK, concept.id, concept.label

    def _check_occurs(self, scope: Scope, text: str) -> None:
        """A slip in typing would otherwise make a rule that reaches nothing."""
        if not concordance(None, self._corpus, scope, limit=0, text=text).total:
            words = " ".join(filter(None, (scope.before, text, scope.after)))
            raise InputError(f"{quoted(words)} is not in the list, nor anywhere else that is open to review")


def _names_meant(row: SheetRow, names: Sequence[ListedName], concept: str, decision: str) -> list[ListedName]:
    """Of the term's names in the list. None means that the row adds a name."""
    source = row["source"].casefold()
    fitting = [each for each in names if not concept or each.name.suggested == concept]
    links_new_words = not concept and decision not in (RIGHT, NONE)
    for wanted in (source, Source.SUGGESTED, Source.ADDED, *([] if links_new_words else [Source.DROPPED])):
        if chosen := [each for each in fitting if each.name.source == wanted]:
            if len(chosen) > 1 and decision == RIGHT:
                raise InputError(f"{quoted(row['term'])} is listed with {_concepts(chosen)}; give one under “concept”")
            return chosen
    if suggested := [each for each in names if each.name.source == Source.SUGGESTED]:
        raise InputError(f"{quoted(row['term'])} is listed with {_concepts(suggested)}, and not with {concept[:80]}")
    if added := [each for each in names if each.name.source == Source.ADDED]:
        return added
    was_listed = bool(row["count"]) and not row.key
    if decision == NONE or (decision == RIGHT and (was_listed or not concept)):
        raise InputError(f"{quoted(row['term'])} is not in the list; to add it, write a concept's id as its decision")
    return []


def _is_rare(listed: ListedName) -> bool:
    return listed.name.source == Source.DROPPED and listed.count < FREQUENT and not listed.rules


def _subject(row: SheetRow) -> tuple[str, ...]:
    return term_of(row["term"]), row["concept"].casefold(), row["before"], row["after"]


def _concepts(names: Sequence[ListedName]) -> str:
    return " and ".join(each.name.suggested or "no concept" for each in names)


def _neighbours(row: SheetRow, side: str, written: str = "") -> str:
    if side not in row.cells or _is_converted(row[side], written):
        return written
    words = neighbour_key(row[side])
    if row[side] and not 0 < len(words.split()) <= MOST_NEIGHBOURS:
        raise InputError(f"“{side}” takes from one to {MOST_NEIGHBOURS} words, and not {quoted(row[side])}")
    return words


def _has_its_term(row: SheetRow, key: RowKey) -> bool:
    term = row["term"]
    return not term or term_of(term) == term_of(key.text) or _is_converted(term, key.text)


def _is_converted(cell: str, written: str) -> bool:
    """Whether a spreadsheet, and no person, may have made this cell of the text that was written."""
    if not cell or not written:
        return False
    if cell == written or FORMULA_ERROR.fullmatch(cell):
        return True
    if cell.casefold() in TRUTH_VALUES and written.casefold() in TRUTH_VALUES:
        return True
    if all(CONVERTED.fullmatch(text) and re.search(r"\d", text) for text in (cell, written)):
        # One that has kept its shape was typed: "T3" for "T4".
        return re.sub(r"\d+", "0", cell) != re.sub(r"\d+", "0", written) or not re.search(r"[^\W\d]", written)
    # An encoding may lack some of its letters.
    return not written.isascii() and NOT_PLAIN.sub("", cell.lower()) == NOT_PLAIN.sub("", written.lower())
