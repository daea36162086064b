"""Which categories an export holds: in the lossless format all, with every version, unless they quote withheld text."""

from collections.abc import Iterator

from django.db.models import Q

from annotator.checking.decision_records import person_of
from annotator.exchange.export.scope import ExportScope
from annotator.formats.annotations.categories import CategoryVersionRecord
from annotator.formats.annotations.records import values_of
from annotator.formats.annotations.without_text import quoting
from annotator.formats.report import Report
from annotator.models import Corpus


def exported_categories(scope: ExportScope, report: Report) -> tuple[CategoryVersionRecord, ...]:
    if not scope.format.is_lossless or scope.person or scope.options.checked:
        return ()
    records = tuple(record for corpus in scope.documents.corpora() for record in _records(corpus, scope, report))
    if records:
        report.done["categories"] = len({(record.corpus, record.key) for record in records})
    return records


def _records(corpus: Corpus, scope: ExportScope, report: Report) -> Iterator[CategoryVersionRecord]:
    versions = list(corpus.category_versions.select_related("user"))
    words = [text for each in versions for text in (each.name, each.note, *(entry.term for entry in each.entries))]
    quotes = quoting(filter(None, words), _withheld_texts(corpus, scope))
    # Without one of its terms it would count something else under the same key.
    left_out = {each.key for each in versions if quotes & {each.name, *(entry.term for entry in each.entries)}}
    report.left_out["categories whose name or terms quote a passage"] += len(left_out)
    for version in versions:
        if version.key in left_out:
            continue
        note = version.note if scope.has_comments and version.note not in quotes else ""
        if note != version.note:
            reason = "that quote a passage" if scope.has_comments else "which go only with comments"
            report.left_out[f"notes on versions of categories {reason}"] += 1
        yield CategoryVersionRecord(
            **values_of(version, CategoryVersionRecord, "corpus", "author", "entries", "note"),
            corpus=corpus.name,
            author=person_of(version.user) if version.user else None,
            entries=version.stored_entries,
            note=note,
        )


def _withheld_texts(corpus: Corpus, scope: ExportScope) -> Iterator[str]:
    """A generator, so that nothing is fetched unless it is read."""
    withheld = corpus.passages.visible()
    if not scope.options.no_text:
        withheld = withheld.filter(~Q(document__in=scope.documents))
    yield from withheld.values_list("text", flat=True).iterator()
