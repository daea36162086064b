"""What one checked file would add to a corpus. It asks what the import asks, and writes nothing."""

from collections.abc import Iterator, Sequence

from annotator.annotating.actions import add_help_seen
from annotator.exchange.annotations.alignment import Passages
from annotator.exchange.annotations.attribution import Pair
from annotator.exchange.annotations.importer import EXCLUDED, Intake
from annotator.exchange.annotations.predictions import external_fingerprint
from annotator.formats.annotations.records import RunRecord
from annotator.models import Coverage, Document, Passage, Run


class DryRun(Intake):
    """A corpus, passage, account or run that would be made stands here as an unsaved one."""

    def _external_run(self, name: str) -> Run:
        known = Run.objects.filter(corpus=self.corpus.pk, fingerprint=external_fingerprint(name))
        return known.first() or Run(linker=name)

    def _new_run(self, record: RunRecord) -> Run:
        return Run(linker=record.linker)

    def _with_texts(self, documents: Sequence[Passages]) -> Iterator[Pair]:
        names = {passages[0].document.name for passages in documents}
        rows = Passage.objects.visible().filter(document__corpus=self.corpus.pk, document__name__in=names)
        stored = {(each.document.name, each.line): each for each in rows.select_related("document")}
        for name in names - {name for name, _ in stored}:
            self.tally.done["documents"] += self.summary.is_new(name)
        for record in (record for passages in documents for record in passages):
            passage = stored.get((record.document.name, record.line))
            if passage is None:
                self.tally.done["passages"] += self.summary.is_new(record.document.name, record.line)
                passage = Passage(corpus=self.corpus, document=Document(name=record.document.name), line=record.line)
            self.tally.changed[EXCLUDED] += record.excluded and not passage.is_excluded
            yield passage, record

    def _store(self, pairs: Sequence[Pair]) -> None:
        for run, predictions in self._predictions(pairs):
            covered = Coverage.objects.filter(run=run.pk, passage__in=[passage.pk for passage, _ in predictions])
            done = set(covered.values_list("passage", flat=True))
            for passage, found in predictions:
                new = set() if passage.pk in done else {(*each.span, each.concept) for each in found}
                self.tally.done["suggestions"] += len(new)
        if not self.named_run:
            rows = self.attribution.rows_for(pairs, self.runs)
            add_help_seen(rows.readings)
            self.summary.count(rows, self.tally)

    def _record_what_runs_learned(self) -> None:
        pass
