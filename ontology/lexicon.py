"""Period names: what each of them meant, which sense a context points to, and how old a printed form is."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache

from rapidfuzz.distance import OSA

from ontology.grouping import first_of_each, group_by_key
from ontology.languages import Language

OWN_NAME = "team's name"
FLAGS = ("none", "historical", "obsolete")
# A cue that holds the name ("_ of milk") says more than any number of words somewhere near it.
PHRASE_WEIGHT = 10


class Relation(StrEnum):
    """Of a concept to a name."""

    EXACT = "exact"
    BROADER = "broader"
    NARROWER = "narrower"
    RELATED = "related"
    NONE = "none"  # the name means no disease

    def __repr__(self) -> str:
        """As the plain string's, since `Lexicon.digest` hashes it and runs store that."""
        return repr(self.value)


@dataclass(frozen=True, slots=True)
class Sense:
    """One meaning of a name: a row of the lexicon."""

    name: str
    concept: str  # empty where the name means no disease
    label: str = ""
    relation: Relation = Relation.EXACT
    flag: str = "none"
    cues: tuple[str, ...] = ()  # words that point to this sense; `_` stands for the name
    note: str = ""
    from_lead: bool = False  # of a site's own file, so not model-labelled as the shipped senses are
    preferred_label: str = ""  # where a release has a concept with this label, that is used in place of `concept`
    preferred_relation: Relation = Relation.EXACT
    other_forms: tuple["Sense", ...] = ()  # later rows that spell the name differently, each with its own flag

    @property
    def forms(self) -> tuple["Sense", ...]:
        return (self, *self.other_forms)

    @property
    def title(self) -> str:
        """What a reason calls the name."""
        if self.from_lead:
            return OWN_NAME
        return "lexicon name" if self.flag == "none" else "period name"


class Lexicon:
    """Senses in the order given. Where a name is given the same concept twice, the first stands.

    A later row that spells the name differently is kept among the first's `other_forms`, because a flag belongs to
    the form as printed: "lipomata" is historical and "lipoma" is not, though they are one name.
    """

    def __init__(self, senses: Iterable[Sense], language: Language) -> None:
        self.language = language
        rows = group_by_key(((language.fold(sense.name), sense.concept), sense) for sense in senses)
        self._senses = [self._merge_forms(alike) for alike in rows.values()]
        self._by_name = group_by_key((name, sense) for (name, _), sense in zip(rows, self._senses, strict=True))
        self.printed_form = lru_cache(maxsize=5_000)(self._printed_form)

    @classmethod
    def empty(cls, language: Language) -> "Lexicon":
        return cls((), language)

    def __iter__(self) -> Iterator[Sense]:
        return iter(self._senses)

    def __len__(self) -> int:
        return len(self._senses)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self._senses).encode()).hexdigest()

    def senses(self, name: str) -> tuple[Sense, ...]:
        """The senses of any spelling of `name`, the usual one first."""
        return tuple(self._by_name.get(self.language.fold(name), ()))

    def in_context(self, senses: Sequence[Sense], context: str) -> list[Sense]:
        """The senses of one name, that with the most cues in `context` first; otherwise in the order given."""
        if len(senses) < 2 or not context:
            return list(senses)
        text = f" {self.language.fold(context)} "

        def support(sense: Sense) -> int:
            return sum(weight for cue, weight in _weighted_cues(sense, self.language) if cue in text)

        return sorted(senses, key=support, reverse=True)

    def flag_of(self, printed: str, forms: tuple[Sense, ...], label: str) -> str:
        """The flag for words that reached a concept with this label through a name that has these forms."""
        if all(form.flag == "none" for form in forms):
            return "none"
        if form := self.printed_form(printed, forms, label):
            return form.flag
        # Other words keep the flag only if they keep a word that is old by itself, as "dropsy of the abdomen" does.
        language = self.language
        not_in_label = set(language.fold(forms[0].name).split()) - set(language.fold(label).split())
        kept = [word for word in language.plain_words(printed) if language.fold_word(word) in not_in_label]
        return forms[0].flag if any(map(self._is_old, kept)) else "none"

    def flag_of_adjective(self, forms: Sequence[Sense], label: str) -> str:
        """An adjective is as old as a noun that is old in every form: "phthisical" is, and "sarcomatous" is not."""
        if not forms or any(form.flag == "none" for form in forms):
            return "none"
        is_label = self.language.spaceless_key(label) == self.language.spaceless_key(forms[0].name)
        return "none" if is_label else forms[0].flag

    def _printed_form(self, printed: str, forms: tuple[Sense, ...], label: str) -> Sense | None:
        """The form that stands in `printed`, or that it is nearest to. None if the name isn't there, but other words.

        The concept's label is a form too, and has no flag unless a lead has given it one.
        """
        language = self.language
        name = _name_in(language.plain_words(printed), forms[0].name, language)
        if name is None:
            return None

        def spelling(text: str) -> str:
            return " ".join(language.plain_words(text))

        age_key = language.age_key

        def distance(form: Sense) -> tuple[int, int]:
            return OSA.distance(age_key(name), age_key(form.name)), OSA.distance(name, spelling(form.name))

        own = [form for form in forms if form.from_lead]
        is_label = language.spaceless_key(label) == language.spaceless_key(name)
        modern = [replace(forms[0], name=label, flag="none")] if is_label else []
        # A lead's flag stands for the singular and the plural, British or American, whichever the shipped rows have.
        overruled = {age_key(form.name) for form in own}
        shipped = [form for form in forms if not form.from_lead and age_key(form.name) not in overruled]
        return min([*own, *modern, *shipped], key=distance)

    def _is_old(self, word: str) -> bool:
        usual = next((sense for sense in self.senses(word) if sense.concept), None)
        form = usual and self.printed_form(word, usual.forms, usual.label)
        return form is not None and form.flag != "none"

    def _merge_forms(self, rows: list[Sense]) -> Sense:
        if len(rows) == 1:
            return rows[0]
        forms = (replace(form, other_forms=()) for row in rows for form in row.forms)
        first, *others = first_of_each(forms, key=lambda form: tuple(self.language.plain_words(form.name)))
        return replace(first, other_forms=tuple(others))


@lru_cache(maxsize=4096)
def _weighted_cues(sense: Sense, language: Language) -> list[tuple[str, int]]:
    cues = []
    for cue in sense.cues:
        words = language.fold(cue.replace("_", sense.name))
        cues.append((f" {words} ", PHRASE_WEIGHT if "_" in cue else 1))
    return cues


def _name_in(words: Sequence[str], name: str, language: Language) -> str | None:
    """The words that spell the name: side by side, however they are split or joined, or else in another order."""
    name_key = language.spaceless_key(name)
    keys = [language.fold_word(word) for word in words]
    for first in range(len(words)):
        for stop in range(first + 1, len(words) + 1):
            joined = language.run_together(keys[first:stop])
            if name_key in (joined, language.spaceless_key("".join(words[first:stop]))):
                return " ".join(words[first:stop])
            if len(joined) > len(name_key):
                break
    by_key = dict(zip(keys, words, strict=True))
    wanted = language.fold(name).split()
    if by_key.keys() >= set(language.content_words(wanted)):
        return " ".join(by_key.get(word, word) for word in wanted)
    return None
