"""Correcting a text: new passages take the place of old ones, and the work goes with its words."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from django.db import connection, transaction
from django.db.models import F, Q
from django.db.models.functions import Greatest
from django.utils import timezone
from filelock import Timeout

from annotator.annotating.actions.exclusions import put_back_for_labels
from annotator.annotating.actions.moving_work import WorkMover
from annotator.annotating.actions.row_writes import update_rows
from annotator.annotating.actions.unplaced import put_back_unplaced
from annotator.annotating.carrying.stored_rows import BATCH, as_json, values_of
from annotator.annotating.carrying.text_change import (
    PLACE_FIELDS,
    TextChange,
    layout_digest,
    passage_change,
    place_of,
    reverse_change,
)
from annotator.annotating.carrying.work import CarriedWork
from annotator.formats.texts.boxes import by_column
from annotator.gold import store
from annotator.models import Corpus, Correction, Document, Passage, ReplacedPassage, User
from ontology.errors import InputError
from ontology.grouping import batched

KEYS = ("id", "corpus_id", "document_id", "number", "line", "text")
WORKED_OUT = ("word_count", "finished_readings", "standing", "gold_is_outdated")
EXCLUSION = ("is_excluded", "exclusion_reason", "excluded_by_import")
SECONDS_TO_WAIT = 10  # for an import into the same corpus


class StaleCorrection(InputError):
    def __init__(self) -> None:
        super().__init__("The text was corrected or removed meanwhile, so nothing was changed.")


def correct_passage(user: User | None, passage: Passage, text: str) -> Correction:
    """Raises `StaleCorrection` if the passage is no longer there, or another `InputError`."""
    with _turn_in(passage.corpus):
        present = Passage.objects.visible().filter(pk=passage.pk, corpus=passage.corpus_id).first()
        if present is None:
            raise StaleCorrection
        return store_correction(user, passage_change(present, text))


def take_back_correction(user: User | None, correction: Correction) -> Correction:
    """Work that was done since is carried back as far as it can be. Raises `InputError`."""
    with _turn_in(correction.document.corpus):
        return store_correction(user, reverse_change(Correction.objects.get(pk=correction.pk)))


@contextmanager
def _turn_in(corpus: Corpus) -> Iterator[None]:
    lock = corpus.text_lock
    try:
        with lock.acquire(timeout=SECONDS_TO_WAIT):
            yield
    except Timeout as error:
        raise InputError("Texts are being imported into this corpus; try again when that is done.") from error


@transaction.atomic
def store_correction(user: User | None, change: TextChange) -> Correction:
    """The whole change or none of it. Hold the corpus's `text_lock` from before `change` was worked out."""
    corpus = change.document.corpus
    corpus.reserve_numbers()  # which on PostgreSQL also locks the corpus first, as the queue does
    _lock_and_reload(change)
    work = CarriedWork(change)
    mover = WorkMover(work)
    mover.record_labels_seen()
    _inherit(change)
    correction = Correction(
        document=change.document, user=user, is_whole_document=change.is_whole_document, takes_back=change.takes_back
    )
    # Keys to passages are checked only when the transaction ends, so a row that nothing moved makes all of it fail.
    _delete_passages(work.old_ids)
    correction.earlier_places = _move_passages(change)
    Passage.objects.bulk_create(change.new, BATCH)
    correction.new_passages = [passage.pk for passage in change.new]
    correction.layout_digest = layout_digest(change.document) if change.is_whole_document else ""
    correction.at = timezone.now()
    correction.save()
    mover.move(ReplacedPassage.objects.bulk_create((_record(correction, change, old) for old in change.old), BATCH))
    read = {change.new[move.target].pk for move in work.readings}
    if change.takes_back:
        read |= put_back_unplaced(change.takes_back)
    for few in batched(read, store.BATCH):
        put_back_for_labels(corpus, Passage.objects.filter(pk__in=few, annotations__removed=False))
        store.recompute_gold(few)
    corpus.rewind_queue()
    return correction


def _lock_and_reload(change: TextChange) -> None:
    """A lead may have excluded a passage, or removed its document, while the texts were being aligned."""
    document = change.document
    present: dict[int, Passage] = {}
    for few in batched(sorted(old.pk for old in change.old), BATCH):
        locked = Passage.objects.filter(pk__in=few, corpus=document.corpus_id).order_by("pk").select_for_update()
        present.update((passage.pk, passage) for passage in locked)
    is_there = Document.objects.filter(pk=document.pk, corpus=document.corpus_id).exists()
    if not is_there or len(present) < len(change.old):
        raise StaleCorrection
    change.old = [present[old.pk] for old in change.old]


def _inherit(change: TextChange) -> None:
    """Give each new passage its number, and what the lead and the draw had settled for those it is made of."""
    old = {passage.pk: passage for passage in change.old}
    fresh_numbers = count(change.document.corpus.last_given_number() + 1)
    stored = Passage.objects.visible().filter(document=change.document)
    is_excluded_whole = not stored.filter(Q(is_excluded=False) | Q(excluded_by_import=True)).exists()
    for target, new in enumerate(change.new):
        sources = [old[pk] for pk in change.sources(target)]
        is_one_for_one = len(sources) == 1 and change.targets(sources[0].pk) == [target]
        if change.takes_back:
            if is_one_for_one:
                # Boilerplate that the new transcription made into text is boilerplate again.
                was_judged_anew = new.excluded_by_import and not (sources[0].is_excluded or sources[0].exclusion_reason)
                _take_settings(new, sources[0], (*PLACE_FIELDS, "draw", *(EXCLUSION if was_judged_anew else ())))
            continue
        numbers = [(each.line, each.number) for each in sources if change.heirs[each.pk] == target]
        new.number = min(numbers)[1] if numbers else next(fresh_numbers)
        if not sources:
            if is_excluded_whole:
                new.is_excluded, new.excluded_by_import = True, False
            continue
        main, columns = sources[0], new.columns
        # What an import took for a heading or a page number, the next one judges by its new text.
        is_judged_anew = main.excluded_by_import and change.is_whole_document
        _take_settings(new, main, (*PLACE_FIELDS, *(EXCLUSION if is_judged_anew else ())))
        # A part that is split off is another row, with an id of its own if its file gives one.
        new.columns = {**columns, **main.columns} if change.heirs[main.pk] == target else {**main.columns, **columns}
        # The lowest, so that a passage which was to be read without help still is.
        new.draw = min(old[pk].draw for pk in change.sources_to_have_read(target))
        new.in_sample = any(each.in_sample for each in sources)
        _inherit_outlines(new, sources, is_split=any(change.targets(each.pk) != [target] for each in sources))


def _inherit_outlines(new: Passage, sources: list[Passage], is_split: bool) -> None:
    """Where its file gives it no box, it stands where its parts stood. Of a part that is split, only the page holds."""
    if any(outline.box for outline in new.outlines):
        return
    in_order = sorted(sources, key=lambda passage: passage.line)
    outlines = [outline for passage in in_order for outline in passage.outlines]
    if not outlines or new.page not in (None, outlines[0].page):
        return
    first, *rest = by_column(outlines)
    new.page = first.page
    if not is_split:
        new.box = first.box
        new.continues_in = [outline.as_json() for outline in rest] or new.continues_in


def _take_settings(new: Passage, old: Passage, but: tuple[str, ...]) -> None:
    vars(new).update(values_of(old, (*KEYS, *WORKED_OUT, *but)))


def _delete_passages(ids: list[int]) -> None:
    # The ORM would delete the work on them, or refuse.
    with connection.cursor() as cursor:
        cursor.executemany(f"DELETE FROM {Passage._meta.db_table} WHERE id = %s", [(pk,) for pk in ids])


def _move_passages(change: TextChange) -> dict[int, dict[str, object]]:
    """Give the passages that keep their text their new places, and return where they stood."""
    passages = Passage.objects.filter(document=change.document)
    if not change.is_whole_document:
        (old,), (new,) = change.old, change.new
        later = passages.filter(line__gt=old.line, offset__gt=old.offset)
        later.update(offset=Greatest(F("offset") + (len(new.text) - len(old.text)), 0))
        return {}
    passages.filter(number=None).delete()  # what a killed import left
    kept = list(passages.only(*PLACE_FIELDS))
    moving = [passage for passage in kept if passage.pk in change.moved]
    earlier = {passage.pk: place_of(passage) for passage in moving}
    # No two may share a line even for a moment, so they go by way of lines that are free.
    taken = {passage.line for passage in kept} | {place["line"] for place in change.moved.values()}
    for passage, line in zip(moving, (line for line in count() if line not in taken), strict=False):
        passage.line = line
    update_rows(moving, ["line"])
    for passage in moving:
        vars(passage).update(change.moved[passage.pk])
    update_rows(moving, PLACE_FIELDS)
    return earlier


def _record(correction: Correction, change: TextChange, old: Passage) -> ReplacedPassage:
    return ReplacedPassage(
        correction=correction,
        successor=change.successor(old.pk),
        old_id=old.pk,
        number=old.number or 0,
        line=old.line,
        text=old.text,
        values=as_json(values_of(old, (*KEYS, *WORKED_OUT))),
        matches=[match._replace(target=change.new[match.target].pk) for match in change.matches[old.pk]],
    )
