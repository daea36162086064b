"""A flag and a typo are about the words as printed. `static/annotating/flag-and-typo.js` has the same rule."""

from collections.abc import Collection

from annotator.models import Annotation, Flag
from annotator.models.spans import form_digest_of
from linking.spans import LinkedSpan

LONGEST_TYPO = 1000


def follow_words(annotation: Annotation, old: LinkedSpan, given: Collection[str]) -> None:
    """Leave an annotation that has moved only what still holds, apart from the fields that were `given` with the move.

    A flag that came with the old words needs all of them. The expert's own needs only some.
    """
    if form_digest_of(annotation.text) == form_digest_of(old.text):
        return
    overlaps = annotation.start < old.end and old.start < annotation.end
    has_all_words = annotation.start <= old.start and old.end <= annotation.end
    keeps_flag = has_all_words or (overlaps and annotation.flag_source == Annotation.FlagSource.EXPERT)
    if "flag" not in given and not keeps_flag:
        annotation.flag = Flag.NONE
    if "typo" not in given:
        annotation.typo = _typo_at(annotation, old) if overlaps else ""


def _typo_at(span: Annotation, old: LinkedSpan) -> str:
    """A typo says how the whole span should read, so it gains and loses the words that the span does."""
    gained_before, gained_after = _parts_outside(span, old)
    lost_before, lost_after = _parts_outside(old, span)
    if not old.typo.startswith(lost_before) or not old.typo.endswith(lost_after):
        return ""
    kept = old.typo[len(lost_before) : len(old.typo) - len(lost_after)]
    typo = gained_before + kept + gained_after
    return typo if kept and typo != span.text and len(typo) <= LONGEST_TYPO else ""


def _parts_outside(span: Annotation | LinkedSpan, other: Annotation | LinkedSpan) -> tuple[str, str]:
    """The text of `span` before `other` begins, and after it ends."""
    return span.text[: max(other.start - span.start, 0)], span.text[other.end - span.start :]
