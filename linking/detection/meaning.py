"""What a phrase says whatever its wording: "renal tumours" and "neoplasm of the kidney" say the same."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from linking.detection.wordlists import DISEASE_ENDINGS, HARMLESS, HEADS, MODIFIERS, SITES, WIDER_HEADS
from ontology.phrasing import COMPOUND, in_any_order, same_words

Meaning = tuple[str, ...]

FINER = {word: " ".join(same_words([first])) for word, first in (SITES | HEADS).items()}
_SITES = {FINER[site] for site in SITES}
_WIDER = {same_words([head])[0]: [same_words([w])[0] for w in wider] for head, wider in WIDER_HEADS.items() if wider}


def meaning(keys: Sequence[str]) -> Meaning:
    return _ordered([FINER.get(word, word) for word in same_words(keys) if word != ","])


def head_of(keys: Sequence[str]) -> str:
    """The word that the others qualify: the last, or that before "of"."""
    return keys[keys.index("of") - 1] if "of" in keys else keys[-1]


def wider_meanings(said: Meaning) -> Iterator[Meaning]:
    """What is left to say if the ontology lacks the name: "renal lesion" is some kidney disease."""
    sideless = [part for part in said if MODIFIERS.get(part) != "side"]
    inherited = [part for part in sideless if MODIFIERS.get(part) != "heredity"]
    plainer = [*inherited, "hereditary"] if len(inherited) < len(sideless) else sideless
    for parts in dict.fromkeys([said, tuple(sideless), _ordered(plainer)]):
        if parts != said:
            yield parts
        if any(map(_is_specific, parts)):
            for position, part in enumerate(parts):
                yield from (_ordered([*parts[:position], w, *parts[position + 1 :]]) for w in _WIDER.get(part, ()))


@lru_cache(maxsize=100_000)
def is_site(key: str) -> bool:
    said = meaning([key])
    return len(said) == 1 and (key in SITES or said[0] in _SITES)


@lru_cache(maxsize=100_000)
def is_disease_shaped(key: str) -> bool:
    return len(key) > 6 and bool(key.endswith(DISEASE_ENDINGS) or COMPOUND.fullmatch(key)) and key not in HARMLESS


def _is_specific(part: str) -> bool:
    return part == "hereditary" or part in _SITES or (part not in MODIFIERS and part not in FINER)


def _ordered(parts: Sequence[str]) -> Meaning:
    return tuple(in_any_order(parts).split())
