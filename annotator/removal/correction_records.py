"""Where removing an import meets the records that corrections keep of replaced passages."""

from collections.abc import Iterable, Iterator
from itertools import chain

from django.db.models import Q

from annotator.annotating.carrying.stored_rows import rows_on
from annotator.models import Passage, Removal, ReplacedPassage, UnplacedWork


def present_passage_ids(ids: Iterable[int]) -> list[int]:
    """Of these passages or, for those that were corrected, of the ones that now hold their words."""
    present: set[int] = set()
    seen: set[int] = set()
    waiting = set(ids)
    while waiting:
        seen |= waiting
        present.update(passage.pk for passage in rows_on(Passage, waiting, "pk"))
        # A passage that came back may have been replaced again; its latest record counts.
        records = rows_on(ReplacedPassage, waiting - present, "old_id")
        parts = {record.old_id: record.earlier_work["parts"] for record in records}
        waiting = set(chain.from_iterable(parts.values())) - seen
    return sorted(present)


def forget_imported_work(removal: Removal) -> None:
    """Corrections note the typos and decisions that they move. Call this before a removed import's rows are erased."""
    in_corpus = Q(successor__corpus=removal.corpus) | Q(successor__corpus__held_for__corpus=removal.corpus)
    records = ReplacedPassage.objects.filter(in_corpus)
    if not records.exists():
        return
    purged = set(_stored_keys(removal))
    for record in rows_on(ReplacedPassage, list(records.values_list("pk", flat=True)), "pk"):
        spans, decisions = (record.earlier_work.get(name, {}) for name in ("spans", "decisions"))
        kept = {
            "spans": {key: span for key, span in spans.items() if key not in purged},
            "decisions": {pk: values for pk, values in decisions.items() if f"decision:{pk}" not in purged},
        }
        if kept != {"spans": spans, "decisions": decisions}:
            record.earlier_work |= kept
            record.save(update_fields=["earlier_work"])


def _stored_keys(removal: Removal) -> Iterator[str]:
    """Each as `span_key` makes it."""
    unplaced = UnplacedWork.objects.filter(annotation_import__corpus=removal.holder)
    for stored in (removal.work.all(), unplaced):
        for rows in stored.values_list("rows", flat=True).iterator():
            yield from (f"{row['model'].removeprefix('annotator.')}:{row['pk']}" for row in rows)
