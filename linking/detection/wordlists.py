"""The word lists and rules of `linking/data/`, with their words folded."""

from collections import defaultdict
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS
from wordfreq import get_frequency_dict

from ontology.rules import read_rules
from ontology.spelling import fold

DATA = Path(__file__).parent.parent / "data"
RARE_SURNAME = 3  # per million


def rows(name: str, width: int) -> list[list[str]]:
    return [[*row, *[""] * width][:width] for row in read_rules(str(DATA / name))]


def _by_kind(name: str) -> dict[str, frozenset[str]]:
    kinds: dict[str, list[str]] = defaultdict(list)
    for kind, words in rows(name, 2):
        kinds[kind] += fold(words).split()
    return {kind: frozenset(words) for kind, words in kinds.items()}


def _by_first(name: str) -> dict[str, str]:
    return {word: fold(first) for first, others in rows(name, 2) for word in fold(f"{first} {others}").split()}


_SHAPES, _EVERYDAY = _by_kind("shapes.tsv"), _by_kind("everyday.tsv")

SITES, HEADS = _by_first("sites.tsv"), _by_first("heads.tsv")
WIDER_HEADS = {fold(head): tuple(fold(wider).split()) for head, _, wider in rows("heads.tsv", 3)}
MODIFIERS = {word: kind for kind, words in _by_kind("modifiers.tsv").items() for word in words}
ADJECTIVES = [(ending, noun) for ending, nouns in rows("adjectives.tsv", 2) for noun in nouns.split()]
KINDS_BY_ENDING = [(fold(ending), fold(kind)) for ending, kind in rows("endings.tsv", 2)]
NEVER_ALONE, SELDOM_ALONE, MISLEADING = _EVERYDAY["never"], _EVERYDAY["seldom"], _EVERYDAY["misleading"]
# By the words before a mention and those after it, of which one side is empty.
FRAMES = {
    (tuple(fold(before).split()), tuple(fold(after).split())): kind
    for kind, *phrases in read_rules(str(DATA / "frames.tsv"))
    for before, _, after in (phrase.partition("_") for phrase in phrases)
}
DISEASE_ENDINGS, ADJECTIVE_ENDINGS = tuple(sorted(_SHAPES["ending"])), tuple(sorted(_SHAPES["adjective"]))
HARMLESS, EPONYM_HEADS, TITLES = _SHAPES["harmless"], _SHAPES["eponym"], _SHAPES["title"]
HURTS, DETERMINERS = _SHAPES["hurt"], _SHAPES["determiner"]
STATES, PEOPLE, FELT = _SHAPES["state"], _SHAPES["person"], _SHAPES["felt"]
NORMAL_PHRASES = frozenset(fold(phrase) for row in read_rules(str(DATA / "phrases.tsv")) for phrase in row)
FUNCTION_WORDS = frozenset(map(fold, STOP_WORDS)) - {"back", "side", "front", "top", "third", "full"}


def per_million(key: str) -> float:
    """How often a folded word occurs in everyday English."""
    return 1e6 * get_frequency_dict("en").get(key, 0.0)
