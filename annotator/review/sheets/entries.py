"""What each row of a sheet asks for: which name it means, and what it says of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.checking.neighbours import MOST_NEIGHBOURS, neighbour_key
from annotator.checking.records import Name, Scope
from annotator.formats.review_sheet.conversions import is_converted
from annotator.formats.review_sheet.keys import RowKey
from annotator.formats.review_sheet.reader import Sheet, SheetRow
from annotator.formats.review_sheet.writer import NO_CONCEPT, NONE, RIGHT
from annotator.models import Corpus, Source, Verdict
from annotator.models.spans import KEY_LIMIT, term_of
from annotator.review.concordance import concordance
from annotator.review.names import FREQUENT, ListedName
from annotator.review.sheets.cells import (
    checked_concept,
    concept_in,
    concept_labelled,
    quoted,
    read_broader,
    read_decision,
    read_flag,
)
from annotator.review.sheets.writing import names_by_term
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.release import Release


@dataclass(frozen=True, slots=True)
class Entry:
    """A row's word on one scope."""

    place: str
    scope: Scope
    text: str
    senses: tuple[Name, ...]  # the term's names, when the row was written
    listed: ListedName | None  # as the list has it now
    key: RowKey | None  # only if it was written for this very scope
    verdict: str = ""  # empty if the row is as it was written, or has no decision
    concept: str = ""
    label: str = ""
    flag: str | None = None  # None where the row leaves it be
    broader: bool | None = None
    comment: str = ""
    has_lost_its_key: bool = False  # and so may be from any sheet that the site has written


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

    def undecided_cells(self, row: SheetRow) -> list[str]:
        """For a row with no entries: the columns in which it says what the list does not, and so was filled in."""
        names = self._names.get(term_of(row["term"]), [])
        rules = [rule for each in names for rule in each.rules]
        shown = concept_in(row["concept"], self._release)
        concepts = {each.name.suggested for each in names}
        is_as_listed = {
            "concept": row["concept"] in concepts or (shown and shown.id in concepts) or (row["count"] and not names),
            "flag": rules or row["flag"].casefold() in {each.flag for each in names},
            "broader": rules or any(each.broader for each in names),
            "before": rules,
            "after": rules,
        }
        return [column for column, is_listed in is_as_listed.items() if row[column] and not is_listed]

    def _as_written(self, row: SheetRow, key: RowKey, decision: str) -> Entry:
        name = Name(term_of(key.text), key.source, key.suggested)
        scope = Scope(name, _neighbours(row, "before", key.before), _neighbours(row, "after", key.after))
        is_same_scope = (scope.before, scope.after) == (key.before, key.after)
        flag = read_flag(row["flag"]) if "flag" in row.cells else key.flag
        broader = read_broader(row["broader"]) if "broader" in row.cells else key.broader
        new_flag = None if flag == key.flag else flag
        new_broader = None if broader == key.broader else broader
        has_same_marks = new_flag is None and new_broader is None
        is_untouched = is_same_scope and has_same_marks and decision in ("", self._written_decision(key))
        if decision in ("", RIGHT, key.decision):
            self._check_concept(row, key.suggested)
            self._check_label(row, key.suggested)
        senses = tuple(Name(name.term, *sense) for sense in key.senses)
        listed = next((each for each in self._names.get(name.term, []) if each.name == name), None)
        entry = Entry(row.place, scope, key.text, senses, listed, key if is_same_scope else None)
        if is_untouched:
            return entry
        if not decision:
            raise InputError("its flag, “broader” or neighbours were changed, but it has no decision")
        if not is_same_scope:
            self._check_occurs(scope, key.text)
        return replace(self._decided(entry, row, decision, key.suggested), flag=new_flag, broader=new_broader)

    def _check_concept(self, row: SheetRow, suggested: str) -> None:
        cell = row["concept"]
        if not cell or cell == suggested or (":" not in suggested and is_converted(cell, suggested)):
            return
        shown = concept_in(cell, self._release)
        if shown is None or shown != self._release.resolve(suggested):
            raise InputError(f"its concept was changed to {quoted(cell)}; write the new id under “decision” instead")

    def _check_label(self, row: SheetRow, suggested: str) -> None:
        """Any other words are let be, since a later release may have reworded the label."""
        concept, labelled = self._release.resolve(suggested), concept_labelled(row["label"], self._release)
        if concept and labelled and labelled.label.casefold() != concept.label.casefold():
            raise InputError(f"its label is that of {labelled.id}; if you mean that, write the id under “decision”")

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
        if decision == RIGHT:
            self._check_label(row, concept)
        names = self._names.get(term, [])
        # Someone who types a term means no rare dropped name, which the list has not shown them.
        known = names if row["count"] or row["source"] else [each for each in names if not _is_rare(each)]
        self._check_is_no_part(row, names)
        chosen = self._of_either_source(row, known, concept) or _names_meant(row, known, concept, decision)
        flag = read_flag(row["flag"]) if row["flag"] else None
        broader = read_broader(row["broader"]) if row["broader"] else None
        senses = tuple(each.name for each in names)
        has_lost_its_key = row.is_from_the_site and not row.key
        entries = []
        targets: Sequence[ListedName | None] = chosen if chosen else (None,)
        for listed in targets:
            name, text = (listed.name, listed.text) if listed else (Name(term, Source.ADDED, ""), row["term"])
            scope = Scope(name, _neighbours(row, "before"), _neighbours(row, "after"))
            if scope.words or listed is None:
                self._check_occurs(scope, text)
            entry = Entry(row.place, scope, text, senses, listed, key=None, has_lost_its_key=has_lost_its_key)
            entry = self._decided(entry, row, decision, concept or name.suggested)
            entries.append(replace(entry, flag=flag, broader=broader))
        return entries

    def _check_is_no_part(self, row: SheetRow, names: Sequence[ListedName]) -> None:
        """A part's row that has lost its key and its neighbours would decide the whole name. Only its count tells."""
        if not row.is_from_the_site or row.key or ("before" in row.cells and "after" in row.cells):
            return
        if not any(rule.scope.words for each in names for rule in each.rules):
            return
        with_its_count = [each for each in self._keyless.get(_subject(row), []) if each["count"] == row["count"]]
        if len(with_its_count) > 1 or row["count"] not in {str(each.count) for each in names}:
            raise InputError(
                f"{quoted(row['term'])} is decided in parts, and nothing tells which this row is about; keep the "
                "column “key”, or both “before” and “after”"
            )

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

    def _decided(self, entry: Entry, row: SheetRow, decision: str, suggested: str) -> Entry:
        entry = replace(entry, verdict=Verdict.NONE if decision == NONE else Verdict.LINK, comment=row["comment"])
        if decision in (NONE, NO_CONCEPT):
            return entry
        if decision == RIGHT and not suggested:
            raise InputError(f"it has no concept that could be right; write a concept's id, or “{NO_CONCEPT}”")
        concept_id = suggested if decision == RIGHT else decision
        concept = checked_concept(concept_id, self._release, self._corpus.namespaces)
        return replace(entry, concept=concept.id, label=concept.label)

    def _check_occurs(self, scope: Scope, text: str) -> None:
        """A slip in typing would otherwise make a rule that reaches nothing."""
        if not concordance(None, self._corpus, scope, limit=0, text=text).total:
            words = " ".join(filter(None, (scope.before, text, scope.after)))
            raise InputError(f"{quoted(words)} is not in the list, nor anywhere else that is open to review")


def _names_meant(row: SheetRow, names: Sequence[ListedName], concept: str, decision: str) -> list[ListedName]:
    """Of the term's names in the list. None means that the row adds a name."""
    source = row["source"].casefold()
    fitting = [each for each in names if not concept or each.name.suggested == concept]
    if row.is_from_the_site and not row.key and "concept" in row.cells:  # there an empty concept means none, not any
        fitting = [each for each in names if each.name.suggested == concept] or fitting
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
        raise InputError(
            f"{quoted(row['term'])} is not in the list, which leaves out the unassisted passages; to add a name that "
            "the linker misses, write a concept's id as its decision"
        )
    return []


def _is_rare(listed: ListedName) -> bool:
    return listed.name.source == Source.DROPPED and listed.count < FREQUENT and not listed.rules


def _subject(row: SheetRow) -> tuple[str, ...]:
    return term_of(row["term"]), row["concept"].casefold(), row["before"], row["after"]


def _concepts(names: Sequence[ListedName]) -> str:
    return " and ".join(each.name.suggested or "no concept" for each in names)


def _neighbours(row: SheetRow, side: str, written: str = "") -> str:
    if side not in row.cells or is_converted(row[side], written):
        return written
    words = neighbour_key(row[side])
    if row[side] and not 0 < len(words.split()) <= MOST_NEIGHBOURS:
        raise InputError(f"“{side}” takes from one to {MOST_NEIGHBOURS} words, and not {quoted(row[side])}")
    return words


def _has_its_term(row: SheetRow, key: RowKey) -> bool:
    term = row["term"]
    return not term or term_of(term) == term_of(key.text) or is_converted(term, key.text)
