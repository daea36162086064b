"""What a phrase says whatever its wording: "renal tumours" and "neoplasm of the kidney" say the same."""

from collections.abc import Iterable
from functools import lru_cache

from linking.detection.wordlists import DISEASE_ENDINGS, HARMLESS, HEADS, ROOTS, SAME_MODIFIER, SITES, SUFFIXES

LINKING_WORDS = frozenset({"of", "in", "the", "to", ","})
NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
SAME = SAME_MODIFIER | SITES | HEADS | NUMERALS
COMPOUNDS = {root + suffix: (site, head) for root, site in ROOTS.items() for suffix, head in SUFFIXES.items()}

Meaning = tuple[str, ...]


@lru_cache(maxsize=100_000)
def parts(key: str) -> tuple[str, ...]:
    """A word's share in the meaning: "nephritis" gives kidney and inflammation."""
    return () if key in LINKING_WORDS else COMPOUNDS.get(key) or (SAME.get(key, key),)


def meaning(keys: Iterable[str]) -> Meaning:
    return tuple(sorted([part for key in keys for part in parts(key)]))


def is_disease_shaped(key: str) -> bool:
    return len(key) > 6 and (key.endswith(DISEASE_ENDINGS) or key in COMPOUNDS) and key not in HARMLESS
