"""The words and the diseases that stand in the same passages as a query's hits.

They are ranked by Dunning's log-likelihood ratio, with those passages against the rest of the selection. Each counts
once in a passage, and a side's size is the sum of those counts, so long passages don't favour common words.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log

import numpy as np

from annotator.counting.arrays import Found
from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.line_order import shuffled, texts_of
from annotator.counting.parameters import behind
from annotator.counting.queries import words_query
from annotator.counting.records import Hit, Query, Search
from annotator.counting.words import name_key
from annotator.fulltext.phrases import LONGEST_WORD
from annotator.fulltext.words import INNER_SPACE, chunk_words, with_inner_spaces
from annotator.models.number_columns import Numbers, columns_of
from ontology.grouping import batched
from ontology.languages import DEFAULT_LANGUAGE, WORD, Language, load_language

LISTED = 20
# The passages that are read for the ranking, with hits and without: so many take under a second.
NEAR_SAMPLE, FAR_SAMPLE = 2000, 6000
SEED = 1
# Chosen by reading the lists for period texts: among many passages, what two of them share is mostly chance.
FEWEST_PASSAGES, FEWEST_AMONG_MANY, MANY_PASSAGES = 2, 3, 20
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
    """Without stop words, the words searched for, and what stands within a hit. Raises `InputError`."""
    language = load_language(DEFAULT_LANGUAGE)
    sides = _sides(finder, query, needs_links=query.needs_links)
    texts = texts_of(sides.near)
    own = _own_hits(finder, query, texts)
    near, printed = _words_in((_without(text, own[pk]) for pk, text in texts.items()), language)
    far, _ = _words_in(texts_of(sides.far).values(), language)
    names = {hit.name for hits in own.values() for hit in hits}
    typed = [phrase for each in _with_beside(query) for phrase in each.phrases]
    names.update(name_key(word) for phrase in typed for word in WORD.findall(phrase))
    ranked = (each for each in _ranked(near, far, sides) if name_key(printed[each[0]]) not in names)
    candidates = [(printed[key], words_query(printed[key]), score) for key, score in islice(ranked, LISTED)]
    return _company(finder, search, query, candidates, sides)


def company_diseases(finder: Finder, search: Search, query: Query) -> Company:
    """Each without its narrower concepts, which are listed by themselves. Raises `InputError`."""
    diseases = Diseases(finder.selection.corpus)
    sides = _sides(finder, query, needs_links=True)
    own = _own_hits(finder, query, texts_of(sides.near))
    at_hits, elsewhere = [], []
    for pk, links in finder.links.in_passages(sides.near).items():
        at_hits.append([link for link in links if any(_overlap(link, hit) for hit in own.get(pk, ()))])
        elsewhere.append([link for link in links if link not in at_hits[-1]])
    near = _diseases_in(elsewhere, diseases)
    far = _diseases_in(finder.links.in_passages(sides.far).values(), diseases)
    searched = {diseases.current(id_) for each in _with_beside(query) for id_ in each.wanted_concepts}
    # Scarlet fever is no companion of "scarlatina": it is what the word is mostly linked to.
    searched.update(id_ for id_, count in _diseases_in(at_hits, diseases).items() if count >= near[id_])
    ranked = [each for each in _ranked(near, far, sides) if each[0] not in searched][:LISTED]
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
    """With `needs_links`, only of the passages whose links the viewer may count."""
    found, others = finder.passages(query), Found.of()
    if found:
        included = finder.selection.corpus.passages.included().values_list("pk", "document")
        passages, documents = columns_of(included, 2)
        extents = finder.indexes.extents(needs_links)
        others = Found(passages, documents, np.zeros_like(passages))
        others = others.where(np.isin(documents, extents.documents[extents.amounts[0] > 0]))
        others = finder.groups.selected(others.without(found))
    keep = finder.links.counted if needs_links else set
    near, far = _sample(found.passages, NEAR_SAMPLE, keep), _sample(others.passages, FAR_SAMPLE, keep)
    is_sampled = len(near) > NEAR_SAMPLE or len(far) > FAR_SAMPLE
    return _Sides(near[:NEAR_SAMPLE], far[:FAR_SAMPLE], len(found), is_sampled)


def _sample(passages: Numbers, size: int, keep: Callable[[list[int]], set[int]]) -> list[int]:
    """In a seeded random order. It has more than `size` if there are more."""
    ids, sample = np.sort(passages), list[int]()
    for batch in batched((ids.item(position) for position in shuffled(len(ids), SEED)), size + 1):
        kept = keep(batch)
        sample += [pk for pk in batch if pk in kept]
        if len(sample) > size:
            break
    return sample


def _own_hits(finder: Finder, query: Query, texts: Mapping[int, str]) -> dict[int, list[Hit]]:
    """Those of the query, and of what it already asks to stand beside it."""
    found = [finder.hits_in(each, texts) for each in _with_beside(query)]
    return {pk: [hit for hits in found for hit in hits.get(pk, ())] for pk in texts}


def _without(text: str, hits: Iterable[Hit]) -> str:
    for hit in hits:
        text = text[: hit.start] + " " * (hit.end - hit.start) + text[hit.end :]
    return text


def _with_beside(query: Query) -> list[Query]:
    return [query, *(each for other in query.beside for each in _with_beside(other))]


def _overlap(one: Hit, other: Hit) -> bool:
    return one.start < other.end and other.start < one.end


def _words_in(texts: Iterable[str], language: Language) -> tuple[Counter[str], dict[str, str]]:
    """In how many texts each word stands, in any spelling, and its commonest spelling; both by its key."""
    chunks = [set(with_inner_spaces(text).lower().split()) for text in texts]
    words = {chunk: _telling_words(chunk, language) for chunk in set().union(*chunks)}
    counts: Counter[str] = Counter()
    spellings: Counter[tuple[str, str]] = Counter()
    for of_text in chunks:
        found = {word for chunk in of_text for word in words[chunk]}
        spellings.update(found)
        counts.update({key for key, _ in found})
    return counts, dict(sorted(spellings, key=lambda word: (spellings[word], word)))


def _telling_words(chunk: str, language: Language) -> list[tuple[str, str]]:
    """The key and spelling of each. In "small-pox" it is the whole, and not its parts."""
    words = chunk_words(chunk, language)
    joined = [word for word in words if word.is_joined]
    return [
        (word.key, chunk[word.start : word.end].replace(f"-{INNER_SPACE}", "").replace(INNER_SPACE, ""))
        for word in words
        if SHORTEST_WORD <= len(word.plain) <= LONGEST_WORD and word.plain.isalpha()
        if language.fold_word(word.plain) not in language.stop_words
        if not any(each != word and each.start <= word.start and word.end <= each.end for each in joined)
    ]


def _diseases_in(passages: Iterable[Sequence[Hit]], diseases: Diseases) -> Counter[str]:
    counts: Counter[str] = Counter()
    for links in passages:
        counts.update({diseases.current(id_) for link in links for id_ in link.concepts})
    return counts


def _ranked(near: Counter[str], far: Counter[str], sides: _Sides) -> list[tuple[str, float]]:
    """If the hits' passages are all that there is, the commonest come first, with no score."""
    near_size, far_size = near.total(), far.total()
    fewest = FEWEST_AMONG_MANY if len(sides.near) >= MANY_PASSAGES else FEWEST_PASSAGES
    repeated = sorted((key for key in near if near[key] >= fewest), key=lambda key: (-near[key], key))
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
            companions.append(Companion(label, len(found), found.total, score, behind(search, narrowed)))
    return Company(companions, sides.passages, sides.is_sampled)
