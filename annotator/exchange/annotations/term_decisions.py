"""What a file's term decisions add to a corpus's. One that is there never changes, except that it may be withdrawn."""

from collections.abc import Callable, Sequence
from functools import partial
from uuid import UUID

from django.utils import timezone

from annotator.annotating import actions
from annotator.annotating.actions import ImportedTermRows
from annotator.checking.history import histories, in_force, scope_of
from annotator.exchange.annotations.attribution import Attribution, PassagePair
from annotator.formats.annotations.header import TermDecisionRecord
from annotator.formats.annotations.records import Person, values_of
from annotator.models import AnnotationImport, KeptDifference, ReviewedLine, TermDecision, User, Verdict
from annotator.models.spans import term_of
from annotator.models.write_turns import WriteTurns
from ontology.grouping import batched
from ontology.release import Release

AT_ONCE = 200  # decisions or passages in a transaction, so that an expert's save never waits long
NOT_SEEN = "term decisions made without sight of this corpus's own, which stay until a curator chooses"


class TermDecisionImporter:
    """In a dry run it asks what the import asks, and writes nothing."""

    def __init__(self, attribution: Attribution, annotation_import: AnnotationImport, release: Release) -> None:
        self._attribution, self._annotation_import, self._release = attribution, annotation_import, release
        self._corpus, self._report = attribution.corpus, attribution.report
        self._import_report = attribution.import_report
        self._turns = WriteTurns()
        # Two corpora of one file may have the same decision, if one is a copy of the other.
        self._records = {record.key: record for record in attribution.staged.header.term_decisions}

    def store_decisions(self) -> None:
        """Call before `store_lines`."""
        if len({record.corpus for record in self._records.values()}) > 1:
            self._report.note(
                "The file has the term decisions of several corpora; here each holds for all their texts."
            )
        for records in batched(sorted(self._records.values(), key=lambda record: record.at), AT_ONCE):
            self._store(partial(self._new_decisions, records))

    def store_lines(self, pairs: Sequence[PassagePair]) -> None:
        """Call once these passages have their readings, which must not count as helped by a later review."""
        reviewed = [(passage, record) for passage, record in pairs if record.reviewed_lines or record.kept_differences]
        for few in batched(reviewed, AT_ONCE):
            self._store(partial(self._new_in_passages, few))

    def _store(self, rows_for: Callable[[], ImportedTermRows]) -> None:
        if self._import_report.is_dry_run:
            rows_for()
        else:
            actions.store_imported_term_decisions(self._annotation_import, rows_for)
            self._turns.let_others_write()

    def _stored(self, keys: set[UUID]) -> dict[UUID, TermDecision]:
        decisions = TermDecision.objects.filter(corpus=self._corpus.pk, key__in=keys)
        return {decision.key: decision for decision in decisions.select_related("user")}

    def _new_decisions(self, records: Sequence[TermDecisionRecord]) -> ImportedTermRows:
        rows, stored = ImportedTermRows(), self._stored({record.key for record in records})
        terms = {term_of(record.text) for record in records}
        by_scope = histories(self._corpus, terms) if self._corpus.pk else {}
        for record in records:
            if (decision := stored.get(record.key)) is None:
                if self._import_report.is_new("term decision", record.key):
                    decision = self._decision(record)
                    self._yield_to_unseen(decision, by_scope.get(scope_of(decision), []))
                    self._import_report.count_term_decision(decision, self._report)
                    rows.decisions.append(decision)
            elif record.withdrawn_at and not decision.withdrawn_at:
                decision.withdrawn_at, decision.withdrawn_by = record.withdrawn_at, self._account(record.withdrawn_by)
                if self._import_report.is_new("withdrawal", record.key):
                    self._report.done["withdrawals of term decisions"] += 1
                rows.withdrawn.append(decision)
            elif decision.withdrawn_at and not record.withdrawn_at:
                self._report.left_out["term decisions that have been withdrawn here since"] += 1
        return rows

    def _decision(self, record: TermDecisionRecord) -> TermDecision:
        if record.concept and self._release.resolve(record.concept) is None:
            self._report.keep("concept ids that the ontology lacks", record.concept)
        return TermDecision(
            **values_of(record, TermDecisionRecord, "corpus", "reviewer", "withdrawn_by", "at"),
            corpus_id=self._corpus.pk,
            term=term_of(record.text),
            user=self._account(record.reviewer),
            withdrawn_by=self._account(record.withdrawn_by),
            at=min(record.at, timezone.now()),  # one from the future would overrule all that is decided until then
        )

    def _yield_to_unseen(self, decision: TermDecision, history: Sequence[TermDecision]) -> None:
        """As on the site: a decision does not overrule another reviewer's of which its author knew nothing."""
        current = in_force(each for each in history if each.key not in self._records)
        if current is None or current.at > decision.at or current.user == decision.user:
            return
        decision.is_late, decision.settles = True, False
        self._report.changed[NOT_SEEN] += not decision.withdrawn_at and decision.verdict != Verdict.OPEN

    def _account(self, person: Person | None) -> User | None:
        return self._attribution.account_of(person) if person else None

    def _new_in_passages(self, pairs: Sequence[PassagePair]) -> ImportedTermRows:
        decisions = self._stored({key for _, record in pairs for key in record.term_decision_keys})
        return ImportedTermRows(
            lines=self._new_lines(pairs, decisions), kept_differences=self._new_differences(pairs, decisions)
        )

    def _new_differences(
        self, pairs: Sequence[PassagePair], decisions: dict[UUID, TermDecision]
    ) -> list[KeptDifference]:
        stored = KeptDifference.objects.filter(passage__in=[passage.pk for passage, _ in pairs if passage.pk])
        known = set(stored.values_list("passage", "decision__key", "digest"))
        new = []
        for passage, record in pairs:
            for kept in record.kept_differences:
                if (passage.pk, kept.decision, kept.digest) not in known:
                    self._report.done["differences from gold that a curator left"] += 1
                    row = KeptDifference(passage_id=passage.pk, digest=kept.digest, at=kept.at)
                    row.decision = decisions.get(kept.decision) if kept.decision else None
                    row.user = self._account(kept.curator)
                    new.append(row)
        return new

    def _new_lines(self, pairs: Sequence[PassagePair], decisions: dict[UUID, TermDecision]) -> list[ReviewedLine]:
        stored = ReviewedLine.objects.filter(passage__in=[passage.pk for passage, _ in pairs if passage.pk])
        stored = stored.filter(decision__corpus=self._corpus.pk)
        known = set(stored.values_list("passage", "decision__key", "start", "end", "is_exception", "concept"))
        new = []
        for passage, record in pairs:
            for line in dict.fromkeys(record.reviewed_lines):
                key = line.decision, line.start, line.end, line.is_exception, line.concept
                if (passage.pk, *key) in known or not self._import_report.is_new(*record.place, *key):
                    continue
                self._report.done["reviewed lines"] += 1
                if decision := decisions.get(line.decision):
                    values = vars(line) | {"decision": decision}
                    new.append(ReviewedLine(passage_id=passage.pk, **values))
        return new
