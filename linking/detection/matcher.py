"""Finding known names among a passage's words."""

from collections.abc import Iterable, Iterator

from linking.detection.words import Keys


class NameMatcher:
    """Two sets are quicker than spaCy's `PhraseMatcher`, which needs a `Doc` made of every passage."""

    def __init__(self, names: Iterable[Keys]) -> None:
        self._names = set(names)
        self._prefixes = {name[:length] for name in self._names for length in range(1, len(name))}
        self._first_words = {name[0] for name in self._names if name}

    def find(self, keys: Keys) -> Iterator[tuple[int, int]]:
        """Every stretch of `keys` that is a name, overlapping ones too."""
        for first in [position for position, key in enumerate(keys) if key in self._first_words]:
            for stop in range(first + 1, len(keys) + 1):
                phrase = keys[first:stop]
                if phrase in self._names:
                    yield first, stop
                if phrase not in self._prefixes:
                    break
