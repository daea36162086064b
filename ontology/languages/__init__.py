"""How a language spells and words the names of diseases. Each language is a folder of data beside this file."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import filterfalse
from pathlib import Path
from typing import Any

from ontology.errors import InputError

DEFAULT_LANGUAGE = "en"
LANGUAGES_FOLDER = Path(__file__).parent

WORD = re.compile(r"[^\W_]+")
INITIALS = re.compile(r"(?<![\w.])[a-z](?:\.[a-z]\b)+")
PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta"}
    | dict.fromkeys("’‘ʼ′", "'")
)
CACHED_WORDS = 100_000


class Substitutions:
    """Regular expressions, each with what replaces it. Further cells of a row are examples."""

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        self.rules = [(re.compile(row[0]), row[1]) for row in rows]

    def apply_all(self, text: str) -> str:
        for pattern, replacement in self.rules:
            if pattern.search(text):  # much quicker than a `sub` that finds nothing
                text = pattern.sub(replacement, text)
        return text

    def apply_first(self, text: str) -> str:
        for pattern, replacement in self.rules:
            if pattern.search(text):
                return pattern.sub(replacement, text, count=1)
        return text


class Thesaurus:
    """Replaces each folded word or phrase by the words that stand for all of its group."""

    def __init__(self, replacements: dict[tuple[str, ...], list[str]]) -> None:
        self._replacements = replacements
        self._phrase_ends = {phrase[-1] for phrase in replacements if len(phrase) > 1}
        self._longest: dict[str, int] = {}  # by a phrase's first word
        for phrase in replacements:
            self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))

    def replace(self, words: Sequence[str]) -> list[str]:
        if self._longest.keys().isdisjoint(words):
            return list(words)
        if self._phrase_ends.isdisjoint(words):
            return [part for word in words for part in self._replacements.get((word,), (word,))]
        result: list[str] = []
        position = 0
        while position < len(words):
            phrase = self._longest_phrase(words, position)
            result += self._replacements.get(phrase, phrase)
            position += len(phrase)
        return result

    def _longest_phrase(self, words: Sequence[str], start: int) -> tuple[str, ...]:
        for length in range(self._longest.get(words[start], 0), 1, -1):
            phrase = tuple(words[start : start + length])
            if phrase in self._replacements:
                return phrase
        return (words[start],)


@dataclass(frozen=True)
class OcrRules:
    """`ocr_confusions.tsv`, and the `[ocr]` section of `rules.toml`, which explains each field."""

    confusions: list[list[str]]
    derived_ending: str
    procedure_ending: str
    printed_spellings: list[list[str]]
    weak_letters: str
    opposites: list[list[str]]


class SearchRules:
    """The `[search]` section of `rules.toml`, which explains each attribute."""

    def __init__(self, section: Mapping[str, Any]) -> None:
        self.own_spelling = re.compile(section["own_spelling"])
        self.more_spellings = Substitutions(section["more_spellings"])
        self.function_words = frozenset(section["function_words"])
        self.titles = frozenset(section["titles"])
        self.stems: list[str] = section["stems"]
        self.completions: list[str] = section["completions"]


class Language:
    """The rules in one folder, which is named by the language's code. `rules.toml` there explains the attributes.

    To fold a name is to give the key under which its spellings meet. Methods that take `words` take folded ones.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.code = folder.name
        rules = tomllib.loads((folder / "rules.toml").read_text(encoding="utf-8"))

        self._possessive = re.compile(rules["folding"]["possessive"])
        self._plural_endings = tuple(rules["folding"]["plural_endings"])
        self._plurals = Substitutions(self.read_table("plurals.tsv"))
        self.spellings = Substitutions(self.read_table("spellings.tsv"))

        words = rules["words"]
        self._linking_words = frozenset(words["linking"])
        self._articles = frozenset(words["articles"])
        self._not_stop_words = frozenset(words["not_stop_words"])
        self._compound_joint: str = words["compound_joint"]
        self._run_together: list[list[str]] = words["run_together"]
        self.plural_suffix: str = words["plural_suffix"]
        self.optional_in_labels = frozenset(words["optional_in_labels"])
        self.bare_eponym = re.compile(words["bare_eponym"])
        self.eponym_noun: str = words["eponym_noun"]

        self.unfinished_word = Substitutions(rules["replacements"]["unfinished_word"])
        self.same_age = Substitutions(rules["replacements"]["same_age"])
        self.ocr = OcrRules(self.read_table("ocr_confusions.tsv"), **rules["ocr"])
        self.search = SearchRules(rules["search"])

        self.fold_word = lru_cache(CACHED_WORDS)(self.fold)  # for the tokens of a text, which recur
        self._cached_fold_plain = lru_cache(CACHED_WORDS)(self._fold_plain)
        self._cached_parts = lru_cache(CACHED_WORDS)(self._parts)

    def read_table(self, name: str) -> list[list[str]]:
        """The rows of a tab-separated file in the folder, without blank lines and those that start with `#`."""
        lines = (self.folder / name).read_text(encoding="utf-8").splitlines()
        return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]

    def plain_words(self, name: str) -> list[str]:
        """The words as spelt, without capitals, accents, ligatures, punctuation or the possessive."""
        text = name.lower()
        if not text.isascii():
            letters = unicodedata.normalize("NFKD", name.replace("´", "'")).casefold()
            text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).translate(PLAIN_LETTERS)
        if "." in text:
            text = INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
        return WORD.findall(self._possessive.sub("", text))

    def fold(self, name: str) -> str:
        """Folded words joined by spaces: "Bright's Diseases" gives "bright disease", "hæmorrhages" "hemorrhage"."""
        return " ".join(map(self._cached_fold_plain, self.plain_words(name)))

    def respell(self, word: str) -> str:
        """The key under which the spellings of one plain word meet. Unlike `fold`, it leaves a plural a plural."""
        if self.search.own_spelling.search(word):
            return word
        stem = word.removesuffix(self.plural_suffix)
        return self.search.more_spellings.apply_all(self.spellings.apply_all(stem)) + word[len(stem) :]

    def age_key(self, name: str) -> str:
        """The same for forms that are equally old, such as "lipoma" and "lipomas", but not "lipomata"."""
        return self.same_age.apply_all(" ".join(self.plain_words(name)))

    def frequency(self, word: str) -> float:
        """The share of everyday text that is this word; 0 for one that isn't listed."""
        return self._frequencies.get(word, 0.0)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """Folded. They are spaCy's, and it is slow to import."""
        listed = import_module(f"spacy.lang.{self.code}.stop_words").STOP_WORDS
        return frozenset(map(self.fold, listed)) - self._not_stop_words

    def content_words(self, words: Sequence[str]) -> list[str]:
        """Without the words that only link others."""
        if self._articles.isdisjoint(words):
            return [word for word in words if word not in self._linking_words]
        content = []
        for position, word in enumerate(words):
            starts_phrase = position == 0 or words[position - 1] in self._linking_words
            is_article = word in self._articles and starts_phrase and position + 1 < len(words)
            if word not in self._linking_words and not is_article:
                content.append(word)
        return content

    def same_words(self, words: Sequence[str]) -> list[str]:
        """The content words, each replaced by the one that stands for all that say the same."""
        replaced = self._same_words.replace(self.content_words(words))
        return [part for word in replaced for part in self._cached_parts(word)]

    def near_words(self, words: Sequence[str]) -> list[str]:
        """What `same_words` gave, each word replaced by the one that stands for all that say nearly the same."""
        return self._near_words.replace(words)

    def run_together(self, words: Sequence[str]) -> str:
        """The key for lost hyphens and split words: "small pox" and "gastro-enteritis" as single words."""
        joined = "".join(words)
        for letters, replacement in self._run_together:
            joined = joined.replace(letters, replacement)
        return joined

    def spaceless_key(self, name: str) -> str:
        """`run_together` for a name that is not yet folded."""
        return self.run_together(self.fold(name).split())

    def is_compound(self, word: str) -> bool:
        """Whether a folded word is made of a medical root and ending, as "nephritis" is."""
        return self._compound.fullmatch(word) is not None

    def _fold_plain(self, word: str) -> str:
        if word.endswith(self._plural_endings):
            word = self._plurals.apply_first(word)
        return self.spellings.apply_all(word)

    def _parts(self, word: str) -> tuple[str, ...]:
        """The word "nephritis" gives "kidney" and "inflammation"; a word that is no compound gives itself."""
        compound = self._compound.fullmatch(word)
        if compound is None:
            return (word,)
        root = self._word_parts[f"{compound['root']}-"]
        ending = self._word_parts[f"-{compound['ending']}"]
        return tuple(self.fold(f"{root} {ending}").split())

    def _read_thesaurus(self, name: str) -> Thesaurus:
        replacements = {}
        for row in self.read_table(name):
            for phrase in row:
                words = self.content_words(self.fold(phrase).split())
                replacements[tuple(words)] = self.fold(row[0]).split()
        return Thesaurus(replacements)

    @cached_property
    def _same_words(self) -> Thesaurus:
        return self._read_thesaurus("same_words.tsv")

    @cached_property
    def _near_words(self) -> Thesaurus:
        return self._read_thesaurus("near_words.tsv")

    @cached_property
    def _word_parts(self) -> dict[str, str]:
        return dict(self.read_table("word_parts.tsv"))

    @cached_property
    def _compound(self) -> re.Pattern[str]:
        roots = "|".join(part[:-1] for part in self._word_parts if part.endswith("-"))
        endings = "|".join(part[1:] for part in self._word_parts if part.startswith("-"))
        return re.compile(f"(?P<root>{roots}){self._compound_joint}(?P<ending>{endings})")

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        from wordfreq import get_frequency_dict  # slow to import

        return get_frequency_dict(self.code)


@cache
def load_language(code: str) -> Language:
    """The one `Language` with this code."""
    codes = sorted(path.parent.name for path in LANGUAGES_FOLDER.glob("*/rules.toml"))
    if code not in codes:
        raise InputError(f"There is no language with the code “{code}”; choose from {', '.join(codes)}.")
    return Language(LANGUAGES_FOLDER / code)


def printed_form(text: str) -> str:
    """What a flag belongs to: the words letter for letter, whatever their capitals and whatever parts them."""
    return " ".join(WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def needs_capitals(name: str) -> bool:
    """An abbreviation such as "ALL", which is not "all". A longer word in capitals is more often part of a heading."""
    return len(name) <= 4 and name.isalnum() and name.isupper()


def in_any_order(words: Sequence[str]) -> str:
    """The key for word order. Numbers keep theirs, as "type 1, grade 2" is not "type 2, grade 1"."""
    return " ".join([*filter(str.isdigit, words), *sorted(filterfalse(str.isdigit, words))])
