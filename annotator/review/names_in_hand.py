"""Which names other reviewers have in hand, so that two who work at once are given different ones.

This only orders their work. It is kept in the server's memory, and nothing is lost with it.
"""

from collections.abc import Iterable
from hashlib import sha256

from django.core.cache import cache

from annotator.checking.records import Name
from annotator.models import Corpus, User

HELD_SECONDS = 180  # time for the name that is open and for those fetched ahead; a page renews them as it goes on


def take(user: User, corpus: Corpus, name: Name) -> None:
    """Unless someone else has it."""
    key = _key(corpus, name)
    if cache.get(key, user.pseudonym) == user.pseudonym:
        cache.set(key, user.pseudonym, HELD_SECONDS)


def taken_by_others(user: User, corpus: Corpus, names: Iterable[Name]) -> set[Name]:
    by_key = {_key(corpus, name): name for name in names}
    return {by_key[key] for key, holder in cache.get_many(by_key).items() if holder != user.pseudonym}


def _key(corpus: Corpus, name: Name) -> str:
    """A cache's key may have no spaces."""
    digest = sha256("\t".join(name).encode()).hexdigest()
    return f"name-in-hand:{corpus.pk}:{digest}"
