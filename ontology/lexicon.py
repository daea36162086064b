"""Period names, and what each of them meant."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from ontology.languages import DEFAULT_LANGUAGE, Language, load_language
from ontology.lexicon_file import read_lexicon
from ontology.rules import DATA
from ontology.sense import Sense
from ontology.spelling import fold, plain_words

__all__ = ["Lexicon", "Sense", "read_lexicon"]


class Lexicon:
    """Senses in the order given. Where a name is given the same concept twice, the first stands.

    A later row that spells the name differently is kept among the first's `other_forms`, for the sake of its flag.
    """

    def __init__(self, senses: Iterable[Sense] = (), language: Language | None = None) -> None:
        self.language = language or load_language(DEFAULT_LANGUAGE)
        rows: dict[tuple[str, str], list[Sense]] = defaultdict(list)
        for sense in senses:
            rows[fold(sense.name), sense.concept].append(sense)
        self._senses = [_merged(alike) for alike in rows.values()]
        self._by_name: dict[str, list[Sense]] = defaultdict(list)
        for (name, _), sense in zip(rows, self._senses, strict=True):
            self._by_name[name].append(sense)

    @classmethod
    def shipped(cls, extra: Iterable[Path] = ()) -> "Lexicon":
        """The project's lexicon and a lead's own files, whose senses come first."""
        own = [replace(sense, from_lead=True) for path in extra for sense in read_lexicon(path)]
        return cls(chain(own, *map(read_lexicon, sorted((DATA / "lexicon").glob("*.tsv")))))

    @classmethod
    def empty(cls, language: Language | None = None) -> "Lexicon":
        return cls((), language)

    def senses(self, name: str) -> tuple[Sense, ...]:
        """The senses of any spelling of `name`, the usual one first."""
        return tuple(self._by_name.get(fold(name), ()))

    def __iter__(self) -> Iterator[Sense]:
        return iter(self._senses)

    def __len__(self) -> int:
        return len(self._senses)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self._senses).encode()).hexdigest()


def _merged(rows: list[Sense]) -> Sense:
    if len(rows) == 1:
        return rows[0]
    forms: dict[tuple[str, ...], Sense] = {}
    for form in (form for row in rows for form in row.forms):
        forms.setdefault(tuple(plain_words(form.name)), replace(form, other_forms=()))
    first, *others = forms.values()
    return replace(first, other_forms=tuple(others))
