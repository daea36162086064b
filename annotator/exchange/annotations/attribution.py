"""Whose work the labels in a file are. An account that is made for them can't sign in until a lead hands it over."""

import re
import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from annotator.annotating.actions import ImportedRows
from annotator.exchange.annotations.concepts import ConceptResolver
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.report import AnnotationImportReport
from annotator.exchange.annotations.rows import ImportedReading, new_decisions, new_rows
from annotator.formats.annotations.records import AnnotatedPassage, AnnotationRecord, Person, ReadingRecord, fields_of
from annotator.formats.report import Report
from annotator.models import Corpus, Passage, Reading, Run, Suggestion, User
from ontology.errors import InputError

UNNAMED = "imported"
NAME_LIMIT = 150

PassagePair = tuple[Passage, AnnotatedPassage]  # as stored, and as the file has it
SuggestionIds = Mapping[tuple[object, ...], int]


def _username_of(name: str) -> str:
    """As a name is typed, such as “Dr Jane Roe”, made fit to sign in with."""
    username = re.sub(r"[^\w.@+-]+", "_", unicodedata.normalize("NFKC", name).strip()).strip("_")
    if not username or len(username) > NAME_LIMIT:
        raise InputError(f"An annotator needs a name of 1 to {NAME_LIMIT} letters or digits.")
    return username


def account_named(name: str) -> User | None:
    users = User.objects.order_by("pk")
    for wanted in ({"username": name}, {"username__iexact": _username_of(name)}, {"pseudonym": name}):
        if found := users.filter(**wanted).first():
            return found
    return None


class ReaderAccounts:
    """An import never lets an existing account into a corpus, unless `may_add_member` and it was asked for by name."""

    def __init__(self, corpus: Corpus, may_add_member: bool, report: AnnotationImportReport) -> None:
        self.corpus, self.report = corpus, report
        self.may_add_member = may_add_member and not report.is_dry_run
        self._known: dict[str | Person, User] = {}

    def named(self, name: str) -> User:
        if name not in self._known:
            user = self._known[name] = account_named(name) or self._create(_username_of(name))
            if self.may_add_member:
                self.corpus.add_member(user)
        return self._known[name]

    def of(self, person: Person) -> User:
        """The account of a reader or curator whom an export names."""
        if person not in self._known:
            username = person.pseudonym
            if User.objects.filter(username__iexact=username).exists():
                username = f"{username[: NAME_LIMIT - 9]}-{secrets.token_hex(4)}"
            profile = {"pseudonym": person.pseudonym, "expertise": person.expertise, "is_sample": person.model_labelled}
            known = User.objects.filter(pseudonym=person.pseudonym).first()
            self._known[person] = known or self._create(username, **profile)
        return self._known[person]

    def _create(self, username: str, **profile: object) -> User:
        user = User(username=username, **profile)
        user.set_unusable_password()
        if not self.report.is_dry_run:
            user.save()
            self.corpus.add_member(user)
        self.report.add_new_account(user)
        return user


@dataclass(frozen=True, slots=True)
class Attribution:
    corpus: Corpus
    accounts: ReaderAccounts
    annotator: str  # as the user named them, if they did
    has_one_reader: bool
    is_predictions: bool
    comparison: ExportComparison
    resolver: ConceptResolver
    report: Report

    def rows_for(self, pairs: Sequence[PassagePair], runs: Mapping[int, Run]) -> ImportedRows:
        """What the file adds to these passages. `runs` are the stored ones, by their numbers in the file."""
        suggestions = _suggestion_ids(pairs)
        imported = []
        shown = self.comparison.help_in([passage.pk for passage, _ in pairs if passage.pk])
        for passage, record in pairs:
            suggestion_of = partial(_suggestion_of, passage, record, runs, suggestions)
            for reading in record.readings:
                reader = self._reader(passage, reading.annotator)
                is_renamed = reader.pseudonym != reading.annotator.pseudonym
                source = Reading.Source.FILE if is_renamed else Reading.Source.EXPORT
                imported.append(ImportedReading(passage, reader, reading, source, suggestion_of))
            if (unnamed := self._unnamed_reading(passage, record)) is not None:
                reader = self.accounts.named(self.annotator or UNNAMED)
                imported.append(
                    ImportedReading(passage, reader, unnamed, Reading.Source.FILE, suggestion_of, shown[passage.pk])
                )
        rows = new_rows(imported, self.resolver, self.report)
        if imported:
            decisions = [
                (passage, self.accounts.of(decision.curator), decision)
                for passage, record in pairs
                for decision in record.decisions
            ]
            rows.decisions = new_decisions(decisions, self.report)
        edited = sum(each.source == Reading.Source.FILE and bool(shown[each.passage.pk]) for each in rows.readings)
        self.report.changed["readings that may have begun as an export of this corpus, counted as assisted"] += edited
        return rows

    def _reader(self, passage: Passage, person: Person) -> User:
        """A reading that is in the corpus already stays its reader's, whatever name is given."""
        if not (self.annotator and self.has_one_reader):
            return self.accounts.of(person)
        is_stored = passage.pk and passage.readings.filter(user__pseudonym=person.pseudonym).exists()
        return self.accounts.of(person) if is_stored else self.accounts.named(self.annotator)

    def _unnamed_reading(self, passage: Passage, record: AnnotatedPassage) -> ReadingRecord | None:
        """The labels that name no reader, as a reading; unless they are nobody's new work."""
        spans = record.spans_or_gold
        if record.readings or spans is None:
            return None
        if self.is_predictions and passage.finished_readings and not self.annotator:
            self.report.left_out["labels beside predictions, for passages that have been read"] += len(spans)
            return None
        if self.comparison.is_copy:
            self.report.left_out["annotations that were exported from this corpus"] += len(spans)
            self.report.note("These labels are an export of this corpus, so they add no reader.")
            return None
        votes = tuple(AnnotationRecord(**fields_of(span)) for span in spans)
        version = self.corpus.guideline_version
        return ReadingRecord(annotator=Person(pseudonym=UNNAMED), entities=votes, guideline_version=version)


def _suggestion_ids(pairs: Sequence[PassagePair]) -> SuggestionIds:
    accepted = [
        passage.pk
        for passage, record in pairs
        if passage.pk and any(vote.suggestion for reading in record.readings for vote in reading.entities)
    ]
    rows = Suggestion.objects.filter(passage__in=accepted)
    return {tuple(key): pk for pk, *key in rows.values_list("pk", "passage", "run", "start", "end", "concept")}


def _suggestion_of(
    passage: Passage,
    record: AnnotatedPassage,
    runs: Mapping[int, Run],
    suggestions: SuggestionIds,
    vote: AnnotationRecord,
) -> int | None:
    """The suggestion that a vote was accepted from."""
    if vote.suggestion is None:
        return None
    run, index = vote.suggestion
    predictions = record.suggestions.get(run, ())
    if index >= len(predictions):
        return None
    return suggestions.get((passage.pk, runs[run].pk, *predictions[index].offsets, predictions[index].concept))
