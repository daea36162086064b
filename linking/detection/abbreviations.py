"""Abbreviations that a document defines: "ataxia-telangiectasia (A-T)"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from linking.detection.detected import DetectedSpan, SpanSource
from linking.detection.matcher import NameMatcher
from linking.detection.wordlists import WordLists
from linking.detection.words import Keys, Word, keys_of

# Wider than `is_listed_acronym`, since the letters must then fit a long form too.
SHORT_FORM = r"(?=[\w.\-]*[A-Z])[^\W_][\w.\-]{1,10}(?: [\dIV]{1,3})?"
SHORT_IN_BRACKETS = re.compile(rf"[(\[] ?({SHORT_FORM}) ?(?:[)\]]|[;,] )")
LONG_IN_BRACKETS = re.compile(r"(?<![\w.\-])([A-Z][A-Z\d.\-]{1,8}) \(([^()\d]{8,100})\)")
EARLIER_CLAUSES = re.compile(r"\A.*(?:[;:]|\.\s)", re.DOTALL)
LONGEST_LONG_FORM = 200  # characters
LONGEST_SHORT_FORM = 4  # words: "A-T" has two


@dataclass(frozen=True, slots=True)
class Definition:
    short: str
    long: str
    clause: str  # the long form with the words before it, since the name may begin earlier than the letters do


@dataclass(frozen=True, slots=True)
class LongForm:
    keys: Keys
    span: DetectedSpan | None  # what it means, to be copied to wherever it is used; None if it is no disease


class Glossary:
    """The abbreviations of one document."""

    def __init__(self, long_forms: Mapping[tuple[str, ...], LongForm], lists: WordLists) -> None:
        """`long_forms` are filed under their abbreviations' words, as printed."""
        suffix = lists.language.plural_suffix
        self._long_forms: dict[tuple[str, ...], LongForm] = {}
        for (*others, last), long_form in long_forms.items():
            self._long_forms[*others, last + suffix] = long_form
            self._long_forms[*others, last.removesuffix(suffix)] = long_form
        self._long_forms.update(long_forms)
        self._first_words = {short[0] for short in self._long_forms}
        self._unlisted_names = {
            long_form.keys: long_form.span
            for long_form in long_forms.values()
            if long_form.span
            and long_form.span.source is SpanSource.LONG_FORM
            and lists.caused.isdisjoint(long_form.keys)
        }
        self._matcher = NameMatcher(self._unlisted_names)

    def abbreviations_in(self, words: Sequence[Word]) -> Iterator[tuple[int, int, LongForm]]:
        for first, word in enumerate(words if self._first_words else ()):
            if word.text in self._first_words:
                for stop in range(min(first + LONGEST_SHORT_FORM, len(words)), first, -1):
                    if long_form := self._long_forms.get(tuple(word.text for word in words[first:stop])):
                        yield first, stop, long_form
                        break

    def long_forms_in(self, words: Sequence[Word]) -> Iterator[DetectedSpan]:
        """What a document abbreviates is a name there, even if no vocabulary has it."""
        keys = keys_of(words) if self._unlisted_names else ()
        for first, stop in self._matcher.find(keys):
            yield replace(self._unlisted_names[keys[first:stop]], first=first, stop=stop)


def find_definitions(text: str) -> Iterator[Definition]:
    """scispaCy aligns the letters; the brackets are found here, as its tokens would cut "A-T" in three."""
    if "(" not in text and "[" not in text:
        return
    for found in SHORT_IN_BRACKETS.finditer(text):
        before = text[max(0, found.start() - LONGEST_LONG_FORM) : found.start()]
        if definition := _align(found[1], EARLIER_CLAUSES.sub("", before)):
            yield definition
    for found in LONG_IN_BRACKETS.finditer(text):
        if definition := _align(found[1], found[2]):
            yield definition


def _align(short: str, before: str) -> Definition | None:
    from scispacy.abbreviation import find_abbreviation  # spaCy takes seconds to import
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    letters = sum(map(str.isalnum, short))
    words = before.split()[-min(letters + 5, letters * 2) :]  # Schwartz and Hearst's limit
    if not words or letters < 2 or (short.istitle() and letters > 4):
        return None
    doc = Doc(Vocab(), words=[*words, short])
    _, long = find_abbreviation(doc[:-1], doc[-1:])
    if long is not None and len(long.text) > len(short):
        return Definition(short, long.text, " ".join(words))
    # "Myotonic dystrophy (DM)" keeps the order of the Latin name.
    last = words[-letters:]
    if sorted(word[0].lower() for word in last) == sorted(filter(str.isalnum, short.lower())):
        return Definition(short, " ".join(last), " ".join(words))
    return None
