"""The other places in a document where a term stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotator import vocabulary
from annotator.annotating.exposure import record_help
from annotator.annotating.longer_names import LongerNames
from annotator.formats.context import words_around
from annotator.models import Annotation, Corpus, Help, Passage, Reading, Rejection, User
from annotator.models.spans import form_digest_of
from ontology.grouping import group_by_key

LIMIT = 100  # ticked places listed at once, and as many unticked; the next are listed when these are linked
CONTEXT = 70  # characters on each side
LONGEST_TERM = 200
LONGEST_ABBREVIATION = 6
LETTER = r"(?:[^\W_]|[\u0300-\u036f])"


@dataclass(frozen=True, slots=True)
class Occurrence:
    passage: int
    url: str
    line: int
    start: int
    end: int
    before: str
    text: str
    after: str
    same_form: bool  # only then do the flag and the correction of the span hold here too
    doubt: str  # why it is not ticked, if it is not


class _Place(NamedTuple):
    passage: Passage
    start: int
    end: int

    def overlaps(self, span: Annotation | Rejection) -> bool:
        return span.start < self.end and self.start < span.end


def count_occurrences(user: User, passage: Passage, start: int, end: int) -> int:
    """Their number is no help with any passage, so nothing is recorded."""
    return sum(1 for _ in _places(user, passage, start, end))


def show_occurrences(user: User, passage: Passage, start: int, end: int, concept: str) -> list[Occurrence]:
    """Where the words of this span stand again and the expert has not linked them, as far as help is allowed.

    `concept` is the one that they would be linked to. Seeing a term pointed out in a passage is recorded as help.
    """
    term = passage.text[start:end]
    doubts = _Doubts(user, passage, term, concept)
    found: list[Occurrence] = []
    ticked = 0
    for place in _places(user, passage, start, end):
        doubt = doubts.about(place)
        if doubt and len(found) - ticked == LIMIT:
            continue
        found.append(_occurrence(place, term, doubt))
        ticked += not doubt
        if ticked == LIMIT:
            break
    record_help(user, {occurrence.passage for occurrence in found}, [Help.HINTS])
    return found


class _Doubts:
    """What speaks against linking a term, at each of its places in a document. Only the expert's own work is read."""

    def __init__(self, user: User, passage: Passage, term: str, concept: str) -> None:
        theirs = {"user": user, "passage__document": passage.document_id}
        canonical = vocabulary.canonical()
        rejections = Rejection.objects.current().filter(**theirs)
        self._rejections = group_by_key(
            (each.passage_id, each) for each in rejections if canonical(each.concept) == canonical(concept)
        )
        self._annotations = group_by_key(
            (each.passage_id, each) for each in Annotation.objects.current().filter(**theirs)
        )
        self._finished = set(Reading.objects.finished().filter(**theirs).values_list("passage", flat=True))
        self._longer_names = LongerNames(vocabulary.current_search(), term)

    def about(self, place: _Place) -> str:
        passage = place.passage
        if any(map(place.overlaps, self._rejections.get(passage.pk, ()))):
            return "You rejected this link here."
        if own := next(filter(place.overlaps, self._annotations.get(passage.pk, ())), None):
            is_inside = own.start <= place.start and place.end <= own.end
            return f"It {'is inside' if is_inside else 'overlaps'} your annotation “{own.text[:LONGEST_TERM]}”."
        if passage.pk in self._finished:
            return "You have finished this passage."
        if name := self._longer_names.around(passage.text, place.start, place.end):
            return f"It is inside the longer name “{name}”."
        return ""


def _occurrence(place: _Place, term: str, doubt: str) -> Occurrence:
    passage, start, end = place
    words = passage.text[start:end]
    before, after = words_around(passage.text, start, end, CONTEXT)
    same_form = form_digest_of(words) == form_digest_of(term)
    url = passage.get_absolute_url()
    return Occurrence(passage.pk, url, passage.line, start, end, before, words, after, same_form, doubt)


def _places(user: User, passage: Passage, start: int, end: int) -> Iterator[_Place]:
    words = re.findall(f"{LETTER}+", passage.text[start:end])
    if not words or end - start > LONGEST_TERM or passage.corpus.suggestions == Corpus.Suggestions.NEVER:
        return
    own = Annotation.objects.current().filter(user=user, passage__document=passage.document_id)
    linked = set(own.values_list("passage", "start", "end"))
    pattern = _pattern_of(words)
    skipped = Reading.objects.filter(user=user, passage=OuterRef("pk"), status=Reading.Status.SKIPPED)
    passages = Passage.objects.filter(document=passage.document_id, is_excluded=False).visible().assisted()
    # SQLite ignores the case of ASCII letters only.
    stem = max(re.findall("[A-Za-z0-9]+", " ".join(words)), key=len, default="")
    holding = passages.filter(~Exists(skipped), text__icontains=stem).order_by("line")
    for other in holding.only("corpus", "number", "line", "text").iterator():
        for match in pattern.finditer(other.text):
            is_the_span_itself = other == passage and start <= match.start() and match.end() <= end
            if not is_the_span_itself and (other.pk, *match.span()) not in linked:
                yield _Place(other, *match.span())


def _pattern_of(words: list[str]) -> re.Pattern[str]:
    name = "".join(words)
    case = re.NOFLAG if name.isupper() and len(name) <= LONGEST_ABBREVIATION else re.IGNORECASE
    between = r"[\s'’.,\-‐‑–]{0,3}"  # may be empty: OCR loses hyphens and joins words
    return re.compile(f"(?<!{LETTER}){between.join(map(re.escape, words))}(?!{LETTER})", case)
