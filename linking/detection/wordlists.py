"""The word lists and rules of `linking/data/`, with their words folded."""

from collections import defaultdict
from pathlib import Path

from ontology.rules import read_rules
from ontology.spelling import fold

DATA = Path(__file__).parent.parent / "data"


def _rows(name: str, width: int) -> list[list[str]]:
    return [[*row, *[""] * width][:width] for row in read_rules(str(DATA / name))]


def _folded(words: str) -> list[str]:
    return fold(words).split()


def _by_kind(name: str) -> dict[str, frozenset[str]]:
    kinds = defaultdict(list)
    for kind, words in _rows(name, 2):
        kinds[kind] += _folded(words)
    return {kind: frozenset(words) for kind, words in kinds.items()}


_SITES, _HEADS, _SHAPES = _rows("sites.tsv", 3), _rows("heads.tsv", 4), _by_kind("shapes.tsv")

SITES = {word: fold(site) for site, others, _ in _SITES for word in _folded(f"{site} {others}")}
ROOTS = {root: fold(site) for site, _, roots in _SITES for root in roots.split()}
HEADS = {word: fold(head) for head, others, _, _ in _HEADS for word in _folded(f"{head} {others}")}
WIDER_HEADS = {fold(head): tuple(_folded(wider)) for head, _, wider, _ in _HEADS}
SUFFIXES = {suffix: fold(head) for head, _, _, suffixes in _HEADS for suffix in suffixes.split()}
MODIFIERS = {word: kind for kind, words in _by_kind("modifiers.tsv").items() for word in words}
SAME_MODIFIER = {
    word: _folded(group)[0]
    for _, words in _rows("modifiers.tsv", 2)
    for group in words.split()
    for word in _folded(group)
}
ADJECTIVES = [(ending, noun) for ending, nouns in _rows("adjectives.tsv", 2) for noun in nouns.split()]
SLIPS = [(read, printed) for read, options in _rows("slips.tsv", 2) for printed in options.split()]
NEVER_ALONE, SELDOM_ALONE = (_by_kind("everyday.tsv")[kind] for kind in ("never", "seldom"))
DISEASE_ENDINGS = tuple(sorted(_SHAPES["ending"]))
HARMLESS, EPONYM_HEADS, TITLES = _SHAPES["harmless"], _SHAPES["eponym"], _SHAPES["title"]
