"""Keeps the `AnnotationImport` of an import under way, by which it can be removed again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotator.annotating.actions import refuse_if_removed
from annotator.annotating.actions.related_rows import is_referred_to
from annotator.exchange.annotations.imported_settings import GROUPS
from annotator.models import AnnotationImport, Corpus

NAMES_LISTED = 3


class ImportLog:
    """Its row is made with the first file that is stored, and dropped again if the import brought nothing new."""

    def __init__(self, file_names: Sequence[str], dry_run: bool) -> None:
        more = len(file_names) - NAMES_LISTED
        self._name = ", ".join(file_names[:NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
        self._dry_run = dry_run
        self._row: AnnotationImport | None = None

    def refuse_if_removed(self) -> None:
        if self._row:
            refuse_if_removed(self._row)

    def row_in(self, corpus: Corpus) -> AnnotationImport:
        """In a dry run it is not saved."""
        if self._dry_run:
            return AnnotationImport(name=self._name)
        self._row = self._row or corpus.annotation_imports.create(name=self._name)
        return self._row

    @contextmanager
    def noting_settings(self, corpus: Corpus) -> Iterator[None]:
        before = {name: getattr(corpus, name) for names in GROUPS.values() for name in names}
        yield
        row = self.row_in(corpus)
        for name, value in before.items():
            if getattr(corpus, name) != value:
                row.settings[name] = {"before": value, "after": getattr(corpus, name)}
        if row.pk:
            row.save(update_fields=["settings"])

    def close(self) -> None:
        row = self._row
        if row and not (row.settings or row.excluded or row.put_back or is_referred_to(row)):
            AnnotationImport.objects.filter(pk=row.pk, corpus=row.corpus_id).delete()
