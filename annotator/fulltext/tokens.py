"""The tokens that the index holds for a text, and the conditions on them that a search becomes.

A word gives its key as a token. What else must be known of it is a mark on a token, so that both databases need only
say which tokens a passage has, and how often. Stored tokens follow from this file, `words.py` and the language's
spellings: a change to them needs a migration that empties the index, which is then filled again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from annotator.fulltext.phrases import Phrase, Target
from annotator.fulltext.words import INNER_SPACE, TERM_WORD, chunk_words, with_inner_spaces
from ontology.languages import Language

HYPHENATED = "-"  # after the key of "small" in "small-pox"
JOINED = "+"  # before the key of all of "small-pox"
PRINTED = "~"  # before a word as it is spelt, where that is not its key
FOLDED = "="  # before a word as term review folds it, where that is not its key
UNINDEXED = "!"  # the one token of a passage that is too long; every search reads it
# PostgreSQL takes 2 kB in a token and 1 MB in a passage, and a letter may have 4 bytes.
LONGEST_TOKEN = 300  # more than any word, or words run together, that may be searched for
LONGEST_TOKENS = 200_000
MOST_REMEMBERED = 200_000  # chunks, which take some 30 MB
TERM_WORDS = 3  # that are looked up, which leaves few passages to read
OUTER_MARKS = '.,;:!?()[]"“”_'


class Token(NamedTuple):
    text: str
    is_prefix: bool = False


class AllOf(list["Condition"]):
    """Never empty."""


class AnyOf(list["Condition"]):
    """Never empty."""


Condition = Token | AllOf | AnyOf


class Lookup(NamedTuple):
    """A passage that meets `doubtful` must be read. Any other has as many hits as it has `counted` tokens."""

    counted: list[Token]  # no token of a passage fits two of them
    doubtful: Condition


class Tokenizer(dict[str, str]):
    """Remembers the tokens of each chunk, which makes an import several times quicker."""

    def __init__(self, language: Language) -> None:
        self._language = language

    def tokens(self, text: str) -> str:
        """Parted by spaces."""
        tokens = " ".join(filter(None, map(self.__getitem__, with_inner_spaces(text).split())))
        return tokens if len(tokens) <= LONGEST_TOKENS else UNINDEXED

    def __missing__(self, chunk: str) -> str:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        bare = chunk.strip(OUTER_MARKS).lower()
        if bare != chunk and chunk.isascii() and bare.isalnum():
            tokens = self[bare]
        else:
            tokens = " ".join(token[:LONGEST_TOKEN] for token in _chunk_tokens(chunk, self._language))
        self[chunk] = tokens
        return tokens


def _chunk_tokens(chunk: str, language: Language) -> Iterator[str]:
    words = chunk_words.__wrapped__(chunk, language)  # its cache would only double the tokenizer's
    for word in words:
        yield (JOINED if word.is_joined else "") + word.key + (HYPHENATED if word.is_hyphenated else "")
        if word.plain != word.key:
            yield PRINTED + word.plain
    folded = set()
    for piece in chunk.split(INNER_SPACE):
        whole = language.fold(piece).split()
        folded.update([*whole, "".join(whole)])
        if not piece.isalnum():
            folded.update(language.fold_word(word) for word in TERM_WORD.findall(piece))
    others = {word for each in folded for word in each.split()} - {word.key for word in words}
    yield from (FOLDED + word for word in sorted(others))


def may_hold_terms(terms: Iterable[str]) -> Condition:
    """Met by every passage in which term review finds one of these folded names, and by some others."""
    # The last word of a long term may have been cut short.
    first_words = (term.split()[:TERM_WORDS] for term in terms if term)
    return AnyOf([Token(UNINDEXED), *(AllOf(map(_folded_word, words)) for words in first_words)])


def _folded_word(word: str) -> Condition:
    forms = (word, word + HYPHENATED, JOINED + word, FOLDED + word)
    return AnyOf(Token(form[:LONGEST_TOKEN]) for form in forms)


def lookup_for(phrases: Sequence[Phrase]) -> Lookup:
    """Hits that are one word are counted by their tokens, where no two such words can overlap."""
    whole = [target for phrase in phrases for target in phrase.targets if target.after - target.first == phrase.length]
    keys = {key for target in whole for key in target.keys}
    prefixes = {prefix for target in whole for prefix in target.prefixes}
    counted = _single_words(keys, prefixes)
    doubtful: list[Condition] = [Token(UNINDEXED)]
    if len(keys) == 1 and not prefixes:
        counted += _joined_words(keys, ())
    else:
        doubtful += _joined_words(keys, prefixes)
    for target in whole:
        doubtful += _other_forms(target)
    doubtful += [_in_several_words(phrase) for phrase in phrases if phrase.length > 1]
    return Lookup(counted, AnyOf(doubtful))


def _in_several_words(phrase: Phrase) -> Condition:
    if phrase.length == 2 and len(phrase.targets) == 3 and not any(target.prefixes for target in phrase.targets):
        # Where the two are simply hyphenated, their joined word's token has found them.
        first, _, second = phrase.targets
        apart = [*map(Token, first.keys), *_complex_forms(first)]
        hyphenated = AnyOf(Token(key + HYPHENATED) for key in first.keys)
        return AnyOf([AllOf([AnyOf(apart), _any_form(second)]), AllOf([hyphenated, AnyOf(_complex_forms(second))])])
    return AllOf(
        AnyOf(_any_form(target) for target in phrase.targets if target.first <= index < target.after)
        for index in range(phrase.length)
    )


def _any_form(target: Target) -> Condition:
    return AnyOf([*_single_words(target.keys, target.prefixes), *_complex_forms(target)])


def _complex_forms(target: Target) -> list[Condition]:
    return [*_joined_words(target.keys, target.prefixes), *_other_forms(target)]


def _other_forms(target: Target) -> list[Condition]:
    forms: list[Condition] = []
    for left, right in sorted(target.pairs):
        forms.append(AllOf([Token(left), AnyOf(_single_words([right], ()))]))
    if target.printed_prefix:
        forms.append(Token(PRINTED + target.printed_prefix, is_prefix=True))
    return forms


def _single_words(keys: Collection[str], prefixes: Collection[str]) -> list[Token]:
    return _distinct([*keys, *(key + HYPHENATED for key in keys)], prefixes)


def _joined_words(keys: Collection[str], prefixes: Collection[str]) -> list[Token]:
    return _distinct([JOINED + key for key in keys], [JOINED + prefix for prefix in prefixes])


def _distinct(texts: Collection[str], prefixes: Collection[str]) -> list[Token]:
    """Without those that a prefix covers."""
    shortest: tuple[str, ...] = ()
    for prefix in sorted(prefixes):
        if not prefix.startswith(shortest):
            shortest += (prefix,)
    exact = [Token(text) for text in sorted(texts) if not text.startswith(shortest)]
    return [*exact, *(Token(prefix, is_prefix=True) for prefix in shortest)]
