"""The other places in a document where a term stands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from django.db.models import Exists, OuterRef
from django.urls import reverse

from annotator.annotating.exposure import record_help
from annotator.annotating.intervals import Intervals
from annotator.formats.context import words_around
from annotator.models import Annotation, Corpus, Help, Passage, Reading, User
from annotator.models.spans import form_digest_of

LIMIT = 100  # offered at once; the next are offered when these are linked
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


def occurrences(user: User, passage: Passage, start: int, end: int) -> list[Occurrence]:
    """Where the words of this span stand again and the expert has not linked them, as far as help is allowed."""
    term = passage.text[start:end]
    if (
        not re.search(LETTER, term)
        or end - start > LONGEST_TERM
        or passage.corpus.suggestions == Corpus.Suggestions.NEVER
    ):
        return []
    linked = defaultdict(list, {passage.pk: [(start, end)]})
    own = Annotation.objects.current().filter(user=user, passage__document=passage.document_id)
    for passage_id, *span in own.values_list("passage", "start", "end"):
        linked[passage_id].append((span[0], span[1]))
    return list(islice(_unlinked(user, passage, term, linked), LIMIT))


def record_shown(user: User, found: list[Occurrence]) -> None:
    """Seeing a term pointed out in a passage is help with that passage."""
    record_help(user, {occurrence.passage for occurrence in found}, [Help.HINTS])


def _unlinked(
    user: User, passage: Passage, term: str, linked: Mapping[int, list[tuple[int, int]]]
) -> Iterator[Occurrence]:
    words = re.findall(f"{LETTER}+", term)
    name = "".join(words)
    case = re.NOFLAG if name.isupper() and len(name) <= LONGEST_ABBREVIATION else re.IGNORECASE
    between = r"[\s'’.,\-‐‑–]{0,3}"  # may be empty: OCR loses hyphens and joins words
    pattern = re.compile(f"(?<!{LETTER}){between.join(map(re.escape, words))}(?!{LETTER})", case)
    skipped = Reading.objects.filter(user=user, passage=OuterRef("pk"), status=Reading.Status.SKIPPED)
    passages = Passage.objects.filter(document=passage.document_id, is_excluded=False).visible().assisted()
    # SQLite ignores the case of ASCII letters only.
    stem = max(re.findall("[A-Za-z0-9]+", " ".join(words)), key=len, default="")
    rows = passages.filter(~Exists(skipped), text__icontains=stem).order_by("line")
    for pk, number, line, text in rows.values_list("pk", "number", "line", "text").iterator():
        taken = Intervals(linked.get(pk, ()))
        for match in pattern.finditer(text):
            start, end = match.span()
            if not taken.cover(start, end):
                url = reverse("passage", args=[passage.corpus_id, number])
                same_form = form_digest_of(match[0]) == form_digest_of(term)
                before, after = words_around(text, start, end, CONTEXT)
                yield Occurrence(pk, url, line, start, end, before, match[0], after, same_form)
