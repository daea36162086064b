"""The words and the diseases that stand in the same passages as a query's hits.

They are ranked by Dunning's log-likelihood ratio, with those passages against the rest of the selection. Each counts
once in a passage, and a side's size is the sum of those counts, so long passages don't favour common words.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from math import log

from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.line_order import texts_of
from annotator.counting.queries import words_query
from annotator.counting.records import Hit, Query, Search
from annotator.counting.words import name_key
from ontology.languages import DEFAULT_LANGUAGE, WORD, Language, load_language

LISTED = 20
SAMPLE = 2000  # passages of each side that are read for the ranking
SEED = 1
FEWEST_PASSAGES = 2
LEAST_SCORE = 3.84  # chi-squared with one degree of freedom, at 5%
SHORTEST_WORD = 3  # letters; shorter ones are mostly initials and OCR's crumbs


@dataclass(frozen=True, slots=True)
class Companion:
    label: str
    passages: int  # that hold both
    hits: int  # of the query, in those
    score: float
    search: Search  # which gives those two numbers


@dataclass(frozen=True, slots=True)
class Company:
    companions: list[Companion]  # the most closely associated first
    passages: int  # with a hit
    is_sampled: bool  # the choice and order come from a seeded sample; `passages` and `hits` are exact even so


def company_words(finder: Finder, search: Search, query: Query) -> Company:
    """Without stop words, and without the words of the hits themselves. Raises `InputError`."""
    language = load_language(DEFAULT_LANGUAGE)
    sides = _sides(finder, query, needs_links=query.needs_links)
    texts = texts_of(sides.near)
    own = [hit.text for each in _with_beside(query) for hits in finder.hits_in(each, texts).values() for hit in hits]
    own_keys = {name_key(word) for text in set(own) for word in (text, *WORD.findall(text))}
    near, printed = _words_in(texts.values(), language)
    far, _ = _words_in(texts_of(sides.far).values(), language)
    ranked = [(key, score) for key, score in _ranked(near, far) if key not in own_keys][:LISTED]
    candidates = [(printed[key], words_query(printed[key]), score) for key, score in ranked]
    return _company(finder, search, query, candidates, sides)


def company_diseases(finder: Finder, search: Search, query: Query) -> Company:
    """Each without its narrower concepts, which are listed by themselves. Raises `InputError`."""
    diseases = Diseases(finder.selection.corpus)
    sides = _sides(finder, query, needs_links=True)
    texts = texts_of(sides.near)
    links = finder.links.in_passages(sides.near)
    own = {diseases.current(id_) for each in _with_beside(query) for id_ in each.concepts}
    for each in _with_beside(query):
        for pk, hits in finder.hits_in(each, texts).items() if each.phrases else ():
            links[pk] = [link for link in links.get(pk, ()) if not any(_overlap(link, hit) for hit in hits)]
    near = _diseases_in(links.values(), diseases)
    far = _diseases_in(finder.links.in_passages(sides.far).values(), diseases)
    for id_ in own & near.keys():
        del near[id_]
    ranked = _ranked(near, far)[:LISTED]
    candidates = [(diseases.label(id_), diseases.query(id_, is_alone=True), score) for id_, score in ranked]
    return _company(finder, search, query, candidates, sides)


def log_likelihood(near: int, near_size: int, far: int, far_size: int) -> float:
    """G² of the two-by-two table; negative for what is rarer near the hits."""
    cells = ((near, near_size - near), (far, far_size - far))
    whole = near_size + far_size
    columns = (near + far, whole - near - far)
    score = 2 * sum(
        cell * log(cell * whole / (sum(row) * column))
        for row in cells
        for cell, column in zip(row, columns, strict=True)
        if cell
    )
    return score if near * far_size >= far * near_size else -score


@dataclass(frozen=True, slots=True)
class _Sides:
    near: list[int]  # passages with hits
    far: list[int]  # others of the selection
    passages: int
    is_sampled: bool


def _sides(finder: Finder, query: Query, needs_links: bool) -> _Sides:
    found = {each.passage for each in finder.passages(query)}
    rows = finder.selection.corpus.passages.included().values_list("pk", "document")
    others = [pk for pk, document in rows if pk not in found and finder.groups.is_selected(pk, document)]
    near, far = _sample(found), _sample(others)
    if needs_links:
        near, far = sorted(finder.links.counted(near)), sorted(finder.links.counted(far))
    return _Sides(near, far, len(found), max(len(found), len(others)) > SAMPLE)


def _sample(passages: Collection[int]) -> list[int]:
    return random.Random(SEED).sample(sorted(passages), min(SAMPLE, len(passages)))


def _with_beside(query: Query) -> list[Query]:
    return [query, *(each for other in query.beside for each in _with_beside(other))]


def _overlap(one: Hit, other: Hit) -> bool:
    return one.start < other.end and other.start < one.end


def _words_in(texts: Iterable[str], language: Language) -> tuple[Counter[str], dict[str, str]]:
    """In how many texts each word stands, in any spelling, and its commonest spelling; both by its key."""
    spelt = [set(WORD.findall(text.lower())) for text in texts]
    spellings = Counter(word for words in spelt for word in words)
    keys = {word: name_key(word) for word in spellings if _is_telling(word, language)}
    counts = Counter(key for words in spelt for key in {keys[word] for word in words & keys.keys()})
    return counts, {keys[word]: word for word in sorted(keys, key=lambda word: (spellings[word], word))}


def _is_telling(word: str, language: Language) -> bool:
    return len(word) >= SHORTEST_WORD and word.isalpha() and language.fold_word(word) not in language.stop_words


def _diseases_in(passages: Iterable[Sequence[Hit]], diseases: Diseases) -> Counter[str]:
    return Counter(id_ for links in passages for id_ in {diseases.current(c) for link in links for c in link.concepts})


def _ranked(near: Counter[str], far: Counter[str]) -> list[tuple[str, float]]:
    """If the hits' passages are all that there is, the commonest come first, with no score."""
    near_size, far_size = near.total(), far.total()
    repeated = sorted((key for key in near if near[key] >= FEWEST_PASSAGES), key=lambda key: (-near[key], key))
    if not far_size:
        return [(key, 0.0) for key in repeated]
    scored = [(key, log_likelihood(near[key], near_size, far[key], far_size)) for key in repeated]
    return sorted((each for each in scored if each[1] >= LEAST_SCORE), key=lambda each: -each[1])


def _company(
    finder: Finder, search: Search, query: Query, candidates: Iterable[tuple[str, Query, float]], sides: _Sides
) -> Company:
    companions = []
    for label, other, score in candidates:
        narrowed = replace(query, beside=(*query.beside, other))
        if found := finder.passages(narrowed):
            hits = sum(each.hits for each in found)
            companions.append(Companion(label, len(found), hits, score, replace(search, queries=(narrowed,))))
    return Company(companions, sides.passages, sides.is_sampled)
