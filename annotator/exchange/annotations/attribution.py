"""Whose work the labels in a file are. An account that is made for them can't sign in until a lead hands it over."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from annotator.annotating.actions import ImportedRows
from annotator.exchange.annotations.concepts import resolve_concepts
from annotator.exchange.annotations.curation import decisions_for, work_after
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
from annotator.formats.annotations.records import (
    AnnotatedPassage,
    AnnotationRecord,
    LabelSet,
    Person,
    ReadingRecord,
    fields_of,
)
from annotator.formats.annotations.staging import StagedPassages
from annotator.formats.report import Report
from annotator.models import Corpus, Help, Passage, Reading, Run, Suggestion, User
from annotator.models.exposures import OTHERS_LABELS
from linking.spans import LinkedSpan
from ontology.release import Release

UNNAMED = "imported"
CURATOR = "curation"  # INCEpTION does not record who curated
DEFAULT_USER = "admin"  # every INCEpTION and doccano begins with one, so the name says nothing of who it is
SHORT_OF_READINGS = "curated passages that have no gold until they have the readings that this corpus requires"

PassagePair = tuple[Passage, AnnotatedPassage]  # as stored, and as the file has it


@dataclass(frozen=True, slots=True)
class Attribution:
    corpus: Corpus
    staged: StagedPassages
    options: ImportOptions
    comparison: ExportComparison
    import_report: AnnotationImportReport
    report: Report
    _accounts: dict[str | Person | tuple[str], User] = field(default_factory=dict)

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
            imported += self._users_readings(passage, record, shown[passage.pk])
        rows = new_rows(imported, release, self.report)
        if imported or any(decision.is_edit for _, record in pairs for decision in record.decisions):
            decisions = [
                (passage, self.account_of(decision.curator), decision)
                for passage, record in pairs
                for decision in record.decisions
            ]
            rows.decisions = new_decisions(decisions, self.report)
        self._add_curation(pairs, rows, release)
        edited = sum(each.source == Reading.Source.FILE and bool(shown[each.passage.pk]) for each in rows.readings)
        self.report.changed["readings that may have begun as an export of this corpus, counted as assisted"] += edited
        return rows

    def _users_readings(
        self, passage: Passage, record: AnnotatedPassage, shown: Collection[Help]
    ) -> Iterator[ImportedReading]:
        """Of another tool's users. Work that is not finished says nothing of a passage in which it marks nothing."""
        for work in record.labels_of("finished", "in_progress"):
            if (work.kind == "finished" or work.spans) and not self._is_exported_copy(work.spans):
                is_renamed = self.options.annotator and len(self.staged.pseudonyms) == 1
                reader = self._named_account() if is_renamed else self._users_account(work.reader)
                yield ImportedReading(passage, reader, self._as_reading(work), Reading.Source.FILE, {}, shown)

    def _add_curation(self, pairs: Sequence[PassagePair], rows: ImportedRows, release: Release) -> None:
        """Gold needs readings. Where a passage has too few, the curation is one too, made with the others' in sight."""
        curated = [
            (passage, record, curation)
            for passage, record in pairs
            for curation in record.labels_of("curation")
            if not self._is_exported_copy(curation.spans)
        ]
        if not curated:
            return
        curator, required = self._users_account(CURATOR), self.corpus.readings_required
        passages = [passage for passage, _, _ in curated]
        work = work_after(passages, rows)
        as_readings = {
            id(passage): ImportedReading(
                passage, curator, self._as_reading(curation), Reading.Source.FILE, {}, OTHERS_LABELS
            )
            for passage, _, curation in curated
            if len(work[id(passage)].readers) < required
        }
        if as_readings:
            more = new_rows(list(as_readings.values()), release, self.report)
            rows.new_readings += more.new_readings
            rows.continued_readings += more.continued_readings
            rows.annotations += more.annotations
            work = work_after(passages, rows)
        for passage, record, curation in curated:
            report = Report() if id(passage) in as_readings else self.report  # its ids have been counted
            spans = [resolve_concepts(span, release, report) for span in curation.spans]
            rows.decisions += decisions_for(passage, record, spans, work[id(passage)], curator, self.report)
            if len(work[id(passage)].readers) < required:
                self.report.changed[SHORT_OF_READINGS] += 1
                self.report.note("To have gold for every curated passage now, require fewer readings under Settings.")

    def _as_reading(self, work: LabelSet) -> ReadingRecord:
        return ReadingRecord(
            annotator=Person(pseudonym=UNNAMED),
            status="in_progress" if work.kind == "in_progress" else "finished",
            entities=tuple(AnnotationRecord(**fields_of(span)) for span in work.spans),
            guideline_version=self.corpus.guideline_version,
            saw_suggestions=work.is_assisted,
        )

    def _users_account(self, name: str) -> User:
        """For another tool's user: the account of that name, unless it is a stranger's. Its pseudonym is random."""
        if (name,) not in self._accounts:
            wanted = username_of(name)
            others = (f"{wanted[: NAME_LIMIT - 9]}-{number}" for number in count(2))
            for username in chain([wanted], others):
                user = User.objects.named_like(username).order_by("pk").first()
                if user is None or not self._is_a_stranger(user):
                    break
            self._accounts[name,] = user or self._new_account(username)
            self._admit_if_left_over(self._accounts[name,])
            if user and user.can_sign_in:
                self.report.note(f"The work of “{name}” counts as that of {user.username}, who signs in here.")
            elif username != wanted:
                self.report.note(f"The work of “{name}” goes to {username}, since someone else has that name here.")
        return self._accounts[name,]

    def _is_a_stranger(self, user: User) -> bool:
        """Whether the account may be another person's than the tool's user. An imported one is nobody's yet."""
        if user.is_sample:
            return True
        if not user.has_usable_password():
            return False
        readings_here = Reading.objects.filter(corpus=self.corpus.pk, user=user)
        if user.username.casefold() == DEFAULT_USER:
            return not readings_here.filter(source=Reading.Source.FILE).exists()
        is_member = user.is_superuser or user.memberships.filter(corpus=self.corpus.pk).exists()
        return not (is_member or readings_here.exists())

    def _is_exported_copy(self, spans: Sequence[LinkedSpan]) -> bool:
        """Counts them, if so."""
        if self.comparison.is_copy:
            self.report.left_out["annotations that were exported from this corpus"] += len(spans)
            self.report.note("These labels are an export of this corpus, so they add no reader.")
        return self.comparison.is_copy

    def _reader(self, passage: Passage, person: Person) -> User:
        """A reading that is in the corpus already stays its reader's, whatever name is given."""
        if self.options.annotator and len(self.staged.pseudonyms) == 1:
            is_stored = passage.pk and passage.readings.filter(user__pseudonym=person.pseudonym).exists()
            if not is_stored:
                return self._named_account()
        return self.account_of(person)

    def _named_account(self) -> User:
        """An import never lets an existing account into a corpus, unless it may and that was asked for by name."""
        name = self.options.annotator or UNNAMED
        if name not in self._accounts:
            self._accounts[name] = account_named(name) or self._new_account(username_of(name))
            if self.options.annotator and self.options.may_admit and not self.import_report.is_dry_run:
                self.corpus.add_member(self._accounts[name])
            self._admit_if_left_over(self._accounts[name])
        return self._accounts[name]

    def account_of(self, person: Person) -> User:
        """Of a reader, curator or reviewer whom an export names."""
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
        return None if self._is_exported_copy(spans) else self._as_reading(LabelSet(kind="finished", spans=spans))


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
