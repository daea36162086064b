"""Looking through a corpus's text for a name that the linker misses."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Name, Occurrence
from annotator.checking.text_matching import NameMatcher
from annotator.fulltext.tokens import may_hold_terms
from annotator.models import Corpus, Source
from annotator.models.spans import term_of
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.languages import DEFAULT_LANGUAGE, load_language

BATCH = 500  # passages
MOST_PLACES = 50_000  # beyond which the words are everyday ones, and no name that a linker could miss
OUTER_MARKS = re.compile(r"^[\W_]+|[\W_]+$")


@dataclass(frozen=True, slots=True)
class OtherName:
    """Places that the search found, and that a decision on the added name does not reach.

    They lie within this suggested name or, if it is an added one, are parted into other words: "small-pox".
    """

    name: Name
    text: str  # the commonest printed form
    label: str
    count: int


def search_text(corpus: Corpus, term: str, text: str) -> tuple[list[Occurrence], list[OtherName]]:
    """The occurrences that the name would have if it were added, and the other places, commonest first.

    Only passages that reviewers may be shown are read.
    """
    if not term:
        return [], []
    name, matcher = Name(term, Source.ADDED, ""), NameMatcher({term: text})
    found: list[Occurrence] = []
    others: list[Occurrence] = []
    for texts, spellings in _likely_passages(corpus, term):
        places = {pk: matches for pk in texts if (matches := list(matcher.find(texts[pk])))}
        for pk, occurrences in occurrences_in(corpus, {pk: texts[pk] for pk in places}, matcher).items():
            found += [each for each in occurrences if each.name == name]
            suggested = [each for each in occurrences if each.name.source == Source.SUGGESTED]
            for start, end, _ in places[pk]:
                others += [each for each in suggested if each.start <= start and end <= each.end][:1]
        others += _in_other_spellings(corpus, texts, spellings)
        if len(found) > MOST_PLACES:
            raise InputError(f"“{text[:80]}” stands in over {MOST_PLACES:,} places; search for a longer name.")
    return found, _other_names(others)


def _likely_passages(corpus: Corpus, term: str) -> Iterator[tuple[dict[int, str], dict[str, str]]]:
    """Batches of the texts that hold the term's longest word, each with the term's other spellings met so far.

    The full-text index gives those that may hold the term, or its letters parted otherwise.
    """
    fold = load_language(DEFAULT_LANGUAGE).fold_word
    longest, joined = max(term.split(), key=len), term.replace(" ", "")
    known: set[str] = set()
    likely: set[str] = set()
    spellings: dict[str, str] = {}
    passages = corpus.passages.included().assisted().with_tokens(may_hold_terms([term, joined]))
    rows = passages.order_by("number").values_list("pk", "text")
    texts: dict[int, str] = {}
    for pk, text in rows.iterator(chunk_size=BATCH):
        words = text.split()
        if not known.issuperset(words):
            for word in set(words) - known:
                letters = fold(word).replace(" ", "")
                if longest in letters:
                    likely.add(word)
                if letters == joined and fold(word) != term:
                    spellings.setdefault(fold(word), OUTER_MARKS.sub("", word))
            known.update(words)
        if likely and not likely.isdisjoint(words):
            texts[pk] = text
            if len(texts) == BATCH:
                yield texts, spellings
                texts = {}
    yield texts, spellings


def _in_other_spellings(corpus: Corpus, texts: dict[int, str], spellings: dict[str, str]) -> list[Occurrence]:
    matcher = NameMatcher(spellings)
    holding = {pk: text for pk, text in texts.items() if any(matcher.find(text))}
    occurrences = (each for found in occurrences_in(corpus, holding, matcher).values() for each in found)
    return [each for each in occurrences if term_of(each.text) in spellings and each.name.source != Source.DROPPED]


def _other_names(occurrences: list[Occurrence]) -> list[OtherName]:
    names = [
        OtherName(name, Counter(each.text for each in group).most_common(1)[0][0], group[0].label, len(group))
        for name, group in group_by_key((each.name, each) for each in occurrences).items()
    ]
    return sorted(names, key=lambda other: (-other.count, other.name))
