"""Whose work the labels in a file are. An account that is made for them can't sign in until a lead hands it over."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotator.annotating.actions import ImportedRows
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.import_options import (
    NAME_LIMIT,
    ImportOptions,
    account_named,
    is_left_over,
    username_of,
)
from annotator.exchange.annotations.report import AnnotationImportReport
from annotator.exchange.annotations.rows import ImportedReading, SuggestionIds, new_decisions, new_rows
from annotator.formats.annotations.records import AnnotatedPassage, AnnotationRecord, Person, ReadingRecord, fields_of
from annotator.formats.annotations.staging import StagedPassages
from annotator.formats.report import Report
from annotator.models import Corpus, Passage, Reading, Run, Suggestion, User
from ontology.release import Release

UNNAMED = "imported"

PassagePair = tuple[Passage, AnnotatedPassage]  # as stored, and as the file has it


@dataclass(frozen=True, slots=True)
class Attribution:
    corpus: Corpus
    staged: StagedPassages
    options: ImportOptions
    comparison: ExportComparison
    import_report: AnnotationImportReport
    report: Report
    _accounts: dict[str | Person, User] = field(default_factory=dict)

    def rows_for(self, pairs: Sequence[PassagePair], runs: Mapping[int, Run], release: Release) -> ImportedRows:
        """What the file adds to these passages. `runs` are the stored ones, by their numbers in the file."""
        suggestion_ids = _suggestion_ids(pairs, runs)
        imported = []
        shown = self.comparison.help_in([passage.pk for passage, _ in pairs if passage.pk])
        for passage, record in pairs:
            for reading in record.readings:
                reader = self._reader(passage, reading.annotator)
                is_renamed = reader.pseudonym != reading.annotator.pseudonym
                source = Reading.Source.FILE if is_renamed else Reading.Source.EXPORT
                imported.append(ImportedReading(passage, reader, reading, source, suggestion_ids[passage.pk]))
            if (unnamed := self._unnamed_reading(passage, record)) is not None:
                reader = self._named_account()
                imported.append(ImportedReading(passage, reader, unnamed, Reading.Source.FILE, {}, shown[passage.pk]))
        rows = new_rows(imported, release, self.report)
        if imported or any(decision.is_edit for _, record in pairs for decision in record.decisions):
            decisions = [
                (passage, self._account_of(decision.curator), decision)
                for passage, record in pairs
                for decision in record.decisions
            ]
            rows.decisions = new_decisions(decisions, self.report)
        edited = sum(each.source == Reading.Source.FILE and bool(shown[each.passage.pk]) for each in rows.readings)
        self.report.changed["readings that may have begun as an export of this corpus, counted as assisted"] += edited
        return rows

    def _reader(self, passage: Passage, person: Person) -> User:
        """A reading that is in the corpus already stays its reader's, whatever name is given."""
        if self.options.annotator and len(self.staged.pseudonyms) == 1:
            is_stored = passage.pk and passage.readings.filter(user__pseudonym=person.pseudonym).exists()
            if not is_stored:
                return self._named_account()
        return self._account_of(person)

    def _named_account(self) -> User:
        """An import never lets an existing account into a corpus, unless it may and that was asked for by name."""
        name = self.options.annotator or UNNAMED
        if name not in self._accounts:
            self._accounts[name] = account_named(name) or self._new_account(username_of(name))
            if self.options.annotator and self.options.may_admit and not self.import_report.is_dry_run:
                self.corpus.add_member(self._accounts[name])
            self._admit_if_left_over(self._accounts[name])
        return self._accounts[name]

    def _account_of(self, person: Person) -> User:
        """Of a reader or curator whom an export names."""
        if person not in self._accounts:
            username = person.pseudonym
            if User.objects.named_like(username).exists():
                username = f"{username[: NAME_LIMIT - 9]}-{secrets.token_hex(4)}"
            profile = {"pseudonym": person.pseudonym, "expertise": person.expertise, "is_sample": person.model_labelled}
            known = User.objects.filter(pseudonym=person.pseudonym).first()
            self._accounts[person] = known or self._new_account(username, **profile)
            self._admit_if_left_over(self._accounts[person])
        return self._accounts[person]

    def _admit_if_left_over(self, user: User) -> None:
        if not self.import_report.is_dry_run and is_left_over(user, self.corpus):
            self.corpus.add_member(user)

    def _new_account(self, username: str, **profile: object) -> User:
        user = User(username=username, **profile)
        user.set_unusable_password()
        if not self.import_report.is_dry_run:
            user.save()
            self.corpus.add_member(user)
        self.import_report.add_new_account(user)
        return user

    def _unnamed_reading(self, passage: Passage, record: AnnotatedPassage) -> ReadingRecord | None:
        """The labels that name no reader, as a reading; unless they are nobody's new work."""
        spans = record.spans_or_gold
        if record.readings or spans is None:
            return None
        if self.staged.header.is_of_another_system and passage.finished_readings and not self.options.annotator:
            self.report.left_out["labels beside predictions, for passages that have been read"] += len(spans)
            return None
        if self.comparison.is_copy:
            self.report.left_out["annotations that were exported from this corpus"] += len(spans)
            self.report.note("These labels are an export of this corpus, so they add no reader.")
            return None
        votes = tuple(AnnotationRecord(**fields_of(span)) for span in spans)
        version = self.corpus.guideline_version
        return ReadingRecord(annotator=Person(pseudonym=UNNAMED), entities=votes, guideline_version=version)


def _suggestion_ids(pairs: Sequence[PassagePair], runs: Mapping[int, Run]) -> dict[int, SuggestionIds]:
    """By passage, for those in which a vote was accepted from a suggestion."""
    records = {
        passage.pk: record
        for passage, record in pairs
        if passage.pk and any(vote.suggestion for reading in record.readings for vote in reading.entities)
    }
    rows = Suggestion.objects.filter(passage__in=records)
    stored = {tuple(key): pk for pk, *key in rows.values_list("pk", "passage", "run", "start", "end", "concept")}
    ids: dict[int, SuggestionIds] = defaultdict(dict)
    for pk, record in records.items():
        for run, predictions in record.suggestions.items():
            for index, prediction in enumerate(predictions):
                ids[pk][run, index] = stored.get((pk, runs[run].pk, *prediction.offsets, prediction.concept))
    return ids
