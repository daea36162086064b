"""What someone typed, as a query.

    scarlet fever              one phrase
    scarlatina OR tubercul*    either; a word may end in *
    "scarlet fever" milk       the first, in passages that hold the second too
    DOID:399, DOID:399 alone   a disease, with and without its narrower concepts

OR binds more tightly than standing side by side does. Whatever is in quotes is words. Next to a quote or an id,
"or" and "and" mean what they say, since nobody wants them as words there.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from annotator import vocabulary
from annotator.counting.categories.lookup import category_named, is_category_text
from annotator.counting.categories.queries import category_query, parse_category
from annotator.counting.concept_ids import ALONE, Diseases
from annotator.counting.records import Query
from annotator.counting.words import check_phrases
from annotator.models import Corpus
from ontology.errors import InputError
from ontology.grouping import first_of_each
from ontology.search import ID_SHAPED

OR = "OR"
CONJUNCTIONS = ("and", "or", "not")
LONGEST_QUERY = 1000  # characters
MOST_ALTERNATIVES = 30
MOST_BESIDE = 5
QUOTES = re.compile('["“”„‟«»＂]')
# Only around whole words, since these are apostrophes too: 'Bright's disease'.
SINGLE_QUOTED = re.compile(r"(?<!\S)['‘‚‹]([^\"]+?)['’‘›](?!\S)")
SPACED_ID = re.compile(r"(?<!\S)([A-Za-z]+:) (\S+)")
LIST_MARK = re.compile("[,;|]")
NOTHING_TYPED = "Type a word, a disease or a category."
NO_EXCLUDING = "A search can't leave something out with “not”, but a category can. For the word, put it in quotes."


class _Part(NamedTuple):
    """Words in quotes, an id, words between those, or OR."""

    text: str
    is_quoted: bool = False


def parse_query(text: str, corpus: Corpus) -> Query:
    """As an address has it: concepts' ids, `category:` and a category's key, and words. Raises `InputError`."""
    if len(text) > LONGEST_QUERY:
        raise InputError(f"A search can have up to {LONGEST_QUERY:,} characters. For many names, make a category.")
    text = _tidy(text)
    if _is_exact_id(text.removesuffix(ALONE)) and (named := _named(text, corpus)):
        return named
    if not QUOTES.search(text) and _is_list_of_ids(text):  # it could mean either, both, or a series for each
        raise InputError(f"To count these ids together, put {OR} between them. To compare them, search for each alone.")
    parts = _with_conjunctions(list(_parts(text)))
    groups = [[_operand(part, corpus) for part in group] for group in _alternatives(parts)]
    if len(groups) > 1 + MOST_BESIDE:
        raise InputError(f"A search can ask for up to {1 + MOST_BESIDE} things in one passage.")
    first, *beside = map(_either, groups)
    if not beside:
        # Or the box, in which this text is shown, would take it for the category.
        is_shadowed = first.phrases == (first.text,) and category_named(first.text, corpus)
        return replace(first, text=_quoted(first)) if is_shadowed else first
    return replace(
        first,
        text=" ".join(f" {OR} ".join(map(_quoted, group)) for group in groups),
        title=f"{first.title} with {' and '.join(other.title for other in beside)}",
        beside=tuple(beside),
        typed_beside=len(beside),
    )


def interpret(text: str, corpus: Corpus) -> Query:
    """As someone types it, in the box or the shell: a category's name, too, stands for that category."""
    if len(text) <= LONGEST_QUERY and (category := category_named(_tidy(text), corpus)):
        return category_query(category, corpus)
    return parse_query(text, corpus)


def words_query(words: str) -> Query:
    """One phrase, whatever else it might be read as. Raises `InputError`."""
    phrase = re.sub(r"\*+", "*", _tidy(QUOTES.sub(" ", words)))
    if not any(map(str.isalnum, phrase)):
        raise InputError(NOTHING_TYPED)
    check_phrases([phrase])
    is_plain = not (SINGLE_QUOTED.search(phrase) or _may_be_read_otherwise(phrase))
    return Query(phrase if is_plain else f'"{phrase}"', f"“{phrase}”", "words", phrases=(phrase,))


def _tidy(text: str) -> str:
    """Without what is invisible, such as a soft hyphen that was pasted along."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return " ".join("".join(each for each in spaced if unicodedata.category(each) not in ("Cc", "Cf", "Cs")).split())


def _parts(text: str) -> Iterator[_Part]:
    """A quote that is not closed runs to the end."""
    if not QUOTES.search(text):
        text = SINGLE_QUOTED.sub(r'"\1"', text)
    for position, piece in enumerate(QUOTES.split(text)):
        parts = [_Part(piece, is_quoted=True)] if position % 2 else _unquoted_parts(piece)
        # A comma between two quotes is no part, but a stray * must not be passed over.
        yield from (part for part in parts if "*" in part.text or any(map(str.isalnum, part.text)))


def _unquoted_parts(text: str) -> list[_Part]:
    tokens = SPACED_ID.sub(_closed_up, text).split()
    parts: list[_Part] = []
    for stands_apart, run in groupby(tokens, key=_stands_apart):
        words = list(run)
        if stands_apart:
            parts += map(_Part, words)
            continue
        if parts and parts[-1].text != OR and words[0].lower() == ALONE.strip():
            parts[-1] = _Part(parts[-1].text + ALONE)
            del words[0]
        parts.append(_Part(" ".join(words)))
    return parts


def _with_conjunctions(parts: Sequence[_Part]) -> Iterator[_Part]:
    """Where plain words meet a quote or an id, "or" is OR, and "and" is what standing side by side means anyway."""
    is_thing = [part.is_quoted or (part.text != OR and _stands_apart(_without_alone(part.text))) for part in parts]
    for place, part in enumerate(parts):
        if is_thing[place] or part.text == OR:
            yield part
            continue
        words, first, last = part.text.split(), [], []
        while words and place > 0 and is_thing[place - 1] and words[0].lower() in CONJUNCTIONS:
            first.append(words.pop(0).lower())
        while words and any(is_thing[place + 1 : place + 2]) and words[-1].lower() in CONJUNCTIONS:
            last.append(words.pop().lower())
        if "not" in first + last:
            raise InputError(NO_EXCLUDING)
        texts = [OR if "or" in first else "", " ".join(words), OR if "or" in last else ""]
        yield from map(_Part, filter(None, texts))


def _is_list_of_ids(text: str) -> bool:
    return sum(_looks_like_id(_without_alone(item.strip())) for item in LIST_MARK.split(text)) > 1


def _closed_up(spaced: re.Match[str]) -> str:
    """In "DOID: 399" the space is a slip, and in "deaths: 399" it is none."""
    closed, release = spaced[1] + spaced[2], vocabulary.active_release()
    is_id = release and _looks_like_id(closed) and spaced[1][:-1].upper() in map(str.upper, release.namespaces)
    return closed if is_id or is_category_text(closed) else spaced[0]


def _stands_apart(token: str) -> bool:
    return token == OR or is_category_text(token) or _looks_like_id(token) or (":" in token and _is_exact_id(token))


def _looks_like_id(text: str) -> bool:
    return " " not in text and bool(ID_SHAPED.fullmatch(text.strip("<>[]().,;")))


def _is_exact_id(text: str) -> bool:
    return text in (vocabulary.active_release() or ())


def _may_be_read_otherwise(phrase: str) -> bool:
    if _is_list_of_ids(phrase) or any(map(_stands_apart, SPACED_ID.sub(_closed_up, phrase).split())):
        return True
    release = vocabulary.active_release()
    return bool(release and release.resolve(_without_alone(phrase)))


def _without_alone(text: str) -> str:
    return text[: -len(ALONE)] if text.lower().endswith(ALONE) else text


def _alternatives(parts: Iterator[_Part]) -> list[list[_Part]]:
    """Each list has the parts that OR joins."""
    groups: list[list[_Part]] = []
    is_joined = False
    misplaced = InputError(f"{OR} needs something on each side. To find the word itself, put it in quotes.")
    for part in parts:
        if part == _Part(OR):
            if is_joined or not groups:
                raise misplaced
        elif is_joined:
            groups[-1].append(part)
        else:
            groups.append([part])
        is_joined = part == _Part(OR)
    if is_joined:
        raise misplaced
    if not groups:
        raise InputError(NOTHING_TYPED)
    if any(len(group) > MOST_ALTERNATIVES for group in groups):
        raise InputError(f"{OR} can join up to {MOST_ALTERNATIVES} things. For more, make a category.")
    return groups


def _operand(part: _Part, corpus: Corpus) -> Query:
    named = None if part.is_quoted else _named(part.text, corpus)
    return named or words_query(part.text)


def _named(text: str, corpus: Corpus) -> Query | None:
    """The disease or category that unquoted text stands for; None for words."""
    if is_category_text(text):
        return parse_category(text, corpus)
    concept_id = _without_alone(text)
    release = vocabulary.active_release()
    concept = release.resolve(concept_id) if release and "*" not in text else None
    if not concept and not _looks_like_id(concept_id) and concept_id not in corpus.settlements:
        return None
    diseases = Diseases(corpus)
    if concept and concept_id not in corpus.settlements:
        concept_id = concept.id
    query = diseases.query(concept_id, is_alone=text.lower().endswith(ALONE))
    # Whether links to it are stored is for the finder to say, which knows what the viewer may see.
    return query if concept or concept_id in corpus.settlements else replace(query, unknown_ids=(concept_id,))


def _either(alternatives: Sequence[Query]) -> Query:
    alternatives = first_of_each(alternatives, key=lambda query: query.text)
    if len(alternatives) == 1:
        return alternatives[0]
    if any(query.kind == "category" for query in alternatives):
        raise InputError(f"{OR} can't join a category to anything. Compare the two, or add to the category.")
    concepts = frozenset().union(*(query.concepts for query in alternatives))
    return Query(
        text=f" {OR} ".join(query.text for query in alternatives),
        title=" or ".join(query.title for query in alternatives),
        kind="disease" if concepts else "words",
        concepts=concepts,
        phrases=tuple(phrase for query in alternatives for phrase in query.phrases),
        unknown_ids=tuple(id_ for query in alternatives for id_ in query.unknown_ids),
    )


def _quoted(query: Query) -> str:
    return f'"{query.phrases[0]}"' if query.kind == "words" else query.text
