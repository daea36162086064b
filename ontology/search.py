"""The one search behind the page, the command and the linkers."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from ontology.descriptions import descriptions
from ontology.embeddings import Embeddings, Row
from ontology.lexicon import Lexicon
from ontology.lookup import look_up
from ontology.match import Match
from ontology.meaning import Meanings, Nearness
from ontology.name_index import NameIndex
from ontology.release import CLINICAL, Release
from ontology.resemblance import CEILING, Resemblance
from ontology.slips import Mender
from ontology.spelling import fold

__all__ = ["ConceptSearch", "Match"]

LONGEST_QUERY = 500  # characters; the rest is ignored
ID_SHAPED = re.compile(r"[A-Za-z]+[:_] ?[A-Za-z]?\d+|https?://\S+")
BATCH = 64  # queries compared with all vectors at once
SLIP = 0.6  # of a name's lead over mere resemblance, what is left when it took a correction to reach it


class ConceptSearch:
    """Safe to share between threads. Each index is built when it is first needed."""

    def __init__(self, release: Release, lexicon: Lexicon, embeddings: Embeddings | None = None) -> None:
        self.release = release
        self.lexicon = lexicon
        self.language = lexicon.language
        self.embeddings = embeddings
        self._index = NameIndex(release, lexicon)
        self.counterparts = self._index.counterparts
        self._described = [
            Row(concept.id, description.text, True)
            for description in descriptions()
            if (concept := self.counterparts.find_in_any_vocabulary(description.concept, description.label))
        ]
        self._others = [Row(name.concept.id, name.text, False) for name in self._index.names if name.sense]
        self._others += self._described
        if embeddings:
            embeddings.expect([row.text for row in self._others])

    @property
    def semantic(self) -> bool:
        """Are the embeddings in memory? Search never loads them itself, and works without them."""
        return self.embeddings is not None and self.embeddings.loaded

    def search(self, query: str, limit: int = 10, namespaces: Collection[str] = (), context: str = "") -> list[Match]:
        """The best matches, one for each concept. `context` is the text around the query; it chooses among senses."""
        return self.search_many([query], limit, namespaces, context)[0]

    def search_many(
        self, queries: Iterable[str], limit: int = 10, namespaces: Collection[str] = (), context: str = ""
    ) -> list[list[Match]]:
        """`search` for each query, at a few milliseconds each. Where names alone will do, `look_up` is far quicker."""
        queries = [_tidy(query) for query in queries]
        results = {query: self.look_up(query, namespaces, context) for query in queries}
        short = [query for query, found in results.items() if len(found) < limit and _may_resemble(query, found)]
        for start in range(0, len(short), BATCH):
            batch = short[start : start + BATCH]
            mended = [query if _is_name(results[query]) else self.mender.mend(query) for query in batch]
            for query, reading, near in zip(batch, mended, self._nearness(mended), strict=True):
                alike = self._resemblance.matches(reading, near, limit, namespaces, bool(results[query]))
                results[query] = _ranked([*results[query], *(_corrected(m, query, reading) for m in alike)])
        return [results[query][: max(limit, 0)] for query in queries]

    def look_up(self, query: str, namespaces: Collection[str] = (), context: str = "") -> list[Match]:
        """The head of `search`'s list: the concepts that the query names. It is quick, and needs no model."""
        query = _tidy(query)
        matches = look_up(self._index, query, context)
        # A number alone may be an id in any namespace.
        ids = [f"{namespace}:{query}" for namespace in self.release.namespaces] if query.isdecimal() else [query]
        concepts = list(filter(None, map(self.release.resolve, ids)))
        # "HP2" is the name of a disease sooner than HP:0000002.
        if concepts and not (matches and query.isalnum()):
            matches = [Match(concept, 1.0, f"id: {concept.id}", "id", concept.label) for concept in concepts]
        elif not any(fold(match.name) == fold(query) for match in matches):
            matches = self._mended(query, context, split_only=bool(matches)) or matches
        return _ranked(match for match in matches if not namespaces or match.concept.namespace in namespaces)

    def warm(self) -> None:
        """Build every index now, so that no search has to."""
        self.search("a high fevver")

    def _mended(self, query: str, context: str, split_only: bool) -> list[Match]:
        mended = self.mender.mend(query)
        if mended == query or (split_only and len(mended) >= len(query)):
            return []
        return [_as_slip(match, mended) for match in look_up(self._index, mended, context)]

    @cached_property
    def mender(self) -> Mender:
        prose = [concept.definition for concept in self.release.values()]
        return Mender([*(name.text for name in self._index.names), *(sense.name for sense in self.lexicon)], prose)

    @cached_property
    def _resemblance(self) -> Resemblance:
        return Resemblance(self._index, self._described)

    @cached_property
    def _meanings(self) -> Meanings:
        assert self.embeddings is not None
        return Meanings(self.embeddings, self._others, self._resemblance.numbers)

    def _nearness(self, queries: Sequence[str]) -> Sequence[Nearness | None]:
        if not self.semantic:
            return [None] * len(queries)
        return self._meanings.nearness([self.mender.usual_spelling(query) for query in queries])


def _tidy(query: str) -> str:
    return " ".join(query[:LONGEST_QUERY].split())


def _is_name(found: list[Match]) -> bool:
    return any(not match.correction for match in found)


def _may_resemble(query: str, found: list[Match]) -> bool:
    """Nothing resembles an id, even one that the release lacks."""
    return bool(fold(query)) and not ID_SHAPED.fullmatch(query) and not any(match.kind == "id" for match in found)


def _as_slip(match: Match, correction: str) -> Match:
    return replace(
        match,
        score=CEILING + (match.score - CEILING) * SLIP,
        kind="unlikely" if match.kind == "unlikely" else "slip",
        reason=f"read as “{correction}”: {match.reason}",
        correction=correction,
    )


def _corrected(match: Match, query: str, reading: str) -> Match:
    """A correction is offered with the matches whose name bears it out."""
    mended = set(fold(reading).split()) - set(fold(query).split())
    borne_out = mended and match.kind == "broader" and mended <= set(fold(match.name).split())
    return replace(match, correction=reading) if borne_out else match


def _ranked(matches: Iterable[Match]) -> list[Match]:
    def order(match: Match) -> tuple[float, int, str]:
        namespace = match.concept.namespace
        preference = CLINICAL.index(namespace) if namespace in CLINICAL else len(CLINICAL)
        return -round(match.score, 5), preference, match.concept.id

    best: dict[str, Match] = {}
    for match in sorted(matches, key=order):
        best.setdefault(match.concept.id, match)
    return list(best.values())
