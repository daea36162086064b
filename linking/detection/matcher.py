"""Finding known names among a passage's words."""

from collections.abc import Iterable, Sequence
from functools import partial

UNKNOWN = "\0"


class NameMatcher:
    """spaCy's phrase matcher over folded words. Matching changes nothing in it, so threads can share one."""

    def __init__(self, names: Iterable[Sequence[str]]) -> None:
        from spacy.matcher import PhraseMatcher  # spaCy takes seconds to import
        from spacy.tokens import Doc
        from spacy.vocab import Vocab

        names = list(names)
        self._words = {key for name in names for key in name}
        vocab = Vocab()
        ids = {key: vocab[key].orth for key in (UNKNOWN, *self._words)}
        self._make_doc = partial(Doc, vocab)
        self._matcher = PhraseMatcher(vocab)
        self._matcher.add("name", [[ids[key] for key in name] for name in names])

    def find(self, keys: Sequence[str]) -> list[tuple[int, int]]:
        """Every stretch of `keys` that is a name, overlapping ones too."""
        if not self._words:
            return []
        # spaCy keeps each word that it meets, so those of no name all go in as one.
        doc = self._make_doc(words=[key if key in self._words else UNKNOWN for key in keys])
        return [(start, end) for _, start, end in self._matcher(doc)]
