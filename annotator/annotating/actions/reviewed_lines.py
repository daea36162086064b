"""Storing the lines of a term decision, whose passages may have been corrected or removed while it waited."""

from collections.abc import Sequence

from django.db.models import Q

from annotator.annotating.carrying.spans import line_holds_at
from annotator.annotating.carrying.stored_rows import serialized
from annotator.annotating.carrying.text_change import stored_alignment
from annotator.models import Corpus, Passage, ReplacedPassage, ReviewedLine, UnplacedWork


def save_reviewed_lines(corpus: Corpus, lines: Sequence[ReviewedLine]) -> None:
    """Each ends where it would be had it come in time. Call in a transaction; a wrong quote is an `InputError`.

    One on a removed passage is there when that is restored. One on a purged passage or another corpus's is left out.
    """
    own = Q(pk=corpus.pk) | Q(held_for__corpus=corpus)
    corpus_ids = set(Corpus.with_removed.filter(own).values_list("pk", flat=True))
    placed = []
    while lines:
        # Locked, so that a correction either has ended, or will find these lines.
        passages = Passage.objects.filter(pk__in={line.passage_id for line in lines}).order_by("pk")
        present = {each.pk: each for each in passages.select_for_update(no_key=True)}
        moved = []
        for line in lines:
            passage = present.get(line.passage_id)
            if passage is None:
                if _follow_correction(line, corpus_ids):
                    moved.append(line)
            elif passage.corpus_id in corpus_ids and passage.number is not None:
                passage.check_quote(line.start, line.end, line.text)
                placed.append(line)
        lines = moved
    ReviewedLine.objects.bulk_create(placed)


def _follow_correction(line: ReviewedLine, corpus_ids: set[int]) -> bool:
    """Move it to the passage that took the place of its own, or keep it for taking that back. True if it moved."""
    replaced = ReplacedPassage.objects.filter(old_id=line.passage_id, successor__corpus__in=corpus_ids).last()
    if replaced is None:
        return False
    Passage(text=replaced.text).check_quote(line.start, line.end, line.text)
    place = stored_alignment(replaced).place(line.start, line.end)
    if place and line_holds_at(line, place):
        line.passage_id, line.start, line.end, line.text = place
        return True
    UnplacedWork.objects.create(
        kind=UnplacedWork.Kind.OTHER,
        replaced=replaced,
        passage_id=replaced.successor_id,
        rows=serialized([line]),
        is_of_dropped_passage=not replaced.earlier_work["parts"],
    )
    return False
