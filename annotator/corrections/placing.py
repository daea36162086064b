"""The places among which an author can choose for an annotation that lost its own."""

import re
from dataclasses import dataclass

from django.utils.safestring import SafeString
from rapidfuzz import fuzz

from annotator.alignment.words import WORD
from annotator.annotating.carrying.text_change import stored_alignment
from annotator.models import Passage, UnplacedWork
from annotator.web.highlights import Highlight, excerpt

NEIGHBOURS = 2  # passages on each side, into which a split may have taken the words
MOST_PLACES = 30
MOST_ADDED_CHARACTERS = 20
LEAST_LIKENESS = 60  # out of 100


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: Passage
    start: int
    end: int

    @property
    def in_context(self) -> SafeString:
        return excerpt(self.passage.text, [Highlight(self.start, self.end, "proposed")])


def likeliest_words(work: UnplacedWork) -> str:
    """Those that took the place of the old ones; or else those most like them, if any are much like them."""
    text, quote = work.passage.text, work.quote.casefold()
    instead = stored_alignment(work.replaced).words_in_place_of(work.start, work.end)
    if instead and instead.text in text and len(instead.text) <= len(quote) + MOST_ADDED_CHARACTERS:
        return instead.text
    words = list(WORD.finditer(text))
    length = max(len(WORD.findall(quote)), 1)
    phrases = (text[first.start() : last.end()] for first, last in zip(words, words[length - 1 :], strict=False))
    best = max(phrases, key=lambda phrase: fuzz.ratio(quote, phrase.casefold()), default="")
    return best if fuzz.ratio(quote, best.casefold()) >= LEAST_LIKENESS else ""


def candidates(work: UnplacedWork, words: str) -> list[Candidate]:
    """Wherever these words stand in the passage and those around it, whole words first."""
    if not words.split():
        return []
    pattern = re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE)
    passages = work.passage.document.passages.visible()
    before = passages.filter(line__lt=work.passage.line).order_by("-line")[:NEIGHBOURS]
    after = passages.filter(line__gt=work.passage.line).order_by("line")[:NEIGHBOURS]
    found = [
        Candidate(passage, *match.span())
        for passage in (work.passage, *before, *after)
        for match in pattern.finditer(passage.text)
    ]
    return sorted(found, key=_cuts_a_word)[:MOST_PLACES]


def _cuts_a_word(candidate: Candidate) -> bool:
    text = candidate.passage.text
    return text[: candidate.start][-1:].isalnum() or text[candidate.end :][:1].isalnum()
