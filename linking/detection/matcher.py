"""Finding known names among a passage's words."""

from collections.abc import Iterable, Iterator

from linking.detection.words import Keys


class NameMatcher:
    """Two sets are quicker than spaCy's `PhraseMatcher`, which needs a `Doc` made of every passage."""

    def __init__(self, names: Iterable[Keys]) -> None:
        self._names = set(names)
        self._prefixes = {name[:length] for name in self._names for length in range(1, len(name))}

    def find(self, keys: Keys) -> Iterator[tuple[int, int]]:
        """Every stretch of `keys` that is a name, overlapping ones too."""
        for first in range(len(keys)):
            stop = first + 1
            while stop <= len(keys):
                phrase = keys[first:stop]
                if phrase in self._names:
                    yield first, stop
                if phrase not in self._prefixes:
                    break
                stop += 1
