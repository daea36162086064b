"""The one search behind the page, the command and the linkers."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from ontology.codes import CodeIndex, read_code
from ontology.concept import namespace_rank
from ontology.fuzzy import CEILING, FuzzyIndex
from ontology.grouping import first_of_each
from ontology.lexicon import Lexicon
from ontology.lexicon_file import read_descriptions
from ontology.lookup import IndexedName, Match, MatchKind, NameIndex
from ontology.mapping import ConceptMapper
from ontology.ocr import OcrCorrector
from ontology.release import Release
from ontology.semantic import ConceptText, Embeddings, SemanticIndex
from ontology.translations import TranslationIndex

LONGEST_QUERY = 500  # characters; the rest is ignored
ID_SHAPED = re.compile(r"[A-Za-z]+[:_] ?[A-Za-z]?\d+|https?://\S+")
CORRECTED_SHARE = 0.6  # of a name's lead over a fuzzy match, what is left when it took a correction to reach it


class ConceptSearch:
    """Takes queries in the lexicon's language. Safe to share between threads; indexes are built when first needed."""

    def __init__(self, release: Release, lexicon: Lexicon, embeddings: Embeddings | None = None) -> None:
        self.release = release
        self.lexicon = lexicon
        self.language = lexicon.language
        self.embeddings = embeddings
        self.mapper = ConceptMapper(release)
        self._index = NameIndex(self.mapper, lexicon)
        self._descriptions = [
            ConceptText(concept.id, description.text, is_description=True)
            for description in read_descriptions(self.language)
            if (concept := self.mapper.find_in_any_vocabulary(description.concept, description.label))
        ]
        period_names = [ConceptText(name.concept.id, name.text) for name in self._index.names if name.sense]
        self._extra_texts = period_names + self._descriptions
        if embeddings:
            embeddings.prepare_on_load([extra.text for extra in self._extra_texts])

    @property
    def semantic(self) -> bool:
        """Are the embeddings in memory? Search never loads them itself, and works without them."""
        return self.embeddings is not None and self.embeddings.loaded

    @property
    def names(self) -> list[IndexedName]:
        """Every name of every concept, those from the lexicon among them."""
        return self._index.names

    @cached_property
    def corrector(self) -> OcrCorrector:
        names = [name.text for name in self._index.names] + [sense.name for sense in self.lexicon]
        definitions = [concept.definition for concept in self.release.values()]
        return OcrCorrector(self.language, names, definitions)

    def search(self, query: str, limit: int = 10, namespaces: Collection[str] = (), context: str = "") -> list[Match]:
        """The best matches for what someone typed, which may also be a code or a name in another language."""
        query = _tidy(query)
        code = read_code(query)
        if code is None:
            found = self.search_words(query, limit, namespaces, context)
            translated = self._translation_index.matches(query, limit, namespaces)
            return _ranked([*found, *translated])[: max(limit, 0)]
        coded = self._code_index.matches(code)
        by_code = _ranked(match for match in coded if not namespaces or match.concept.namespace in namespaces)
        # "B12" is a word of some names, too. A name that only resembles a code has nothing to do with it.
        as_word = re.compile(rf"(?<!\w){re.escape(query)}(?!\w)", re.IGNORECASE)
        by_words = [
            match
            for match in self.search_words(query, limit, namespaces, context)
            if match.kind == MatchKind.ID or (as_word.search(match.name) and not match.correction)
        ]
        # A scheme's own id comes before the code that it looks like.
        named = [
            match for match in by_words if match.is_name and (match.kind != MatchKind.ID or match.concept.id == query)
        ]
        return list(first_of_each([*named, *by_code, *by_words], key=lambda match: match.concept.id))[: max(limit, 0)]

    def search_words(
        self, query: str, limit: int = 10, namespaces: Collection[str] = (), context: str = ""
    ) -> list[Match]:
        """The best matches, one for each concept. `context` is the text around the query; it chooses among senses.

        The linkers use this: in a passage, "A15" is a ward or a table, and no code, and "pain" is not French.
        """
        query = _tidy(query)
        found = self.look_up(query, namespaces, context)
        if len(found) < limit and self._may_be_fuzzy(query, found):
            is_spelt_right = any(not match.correction for match in found)
            corrected = query if is_spelt_right else self.corrector.correct(query)
            similarity = None
            if self.semantic:
                similarity = self._semantic_index.similarity(self.corrector.usual_spelling(corrected))
            fuzzy = self._fuzzy_index.matches(corrected, similarity, limit, namespaces, is_name=bool(found))
            found = _ranked(found + [self._with_correction(match, query, corrected) for match in fuzzy])
        return found[: max(limit, 0)]

    def look_up(self, query: str, namespaces: Collection[str] = (), context: str = "") -> list[Match]:
        """The head of `search_words`' list: the concepts that the query names. It is quick, and needs no model."""
        query = _tidy(query)
        fold = self.language.fold
        matches = self._index.look_up(query, context)
        by_id = self._look_up_id(query)
        # "HP2" is the name of a disease sooner than HP:0000002.
        if by_id and not (matches and query.isalnum()):
            matches = by_id
        elif not any(fold(match.name) == fold(query) for match in matches):
            matches = self._look_up_corrected(query, context, only_joins=bool(matches)) or matches
        return _ranked(match for match in matches if not namespaces or match.concept.namespace in namespaces)

    def warm(self) -> None:
        """Build every index now, so that no search has to."""
        self.search("zzzzz qqqqq")  # several words that name nothing go through every stage
        self.search("A00")

    def _look_up_id(self, query: str) -> list[Match]:
        # A number alone may be an id in any namespace.
        ids = [f"{namespace}:{query}" for namespace in self.release.namespaces] if query.isdecimal() else []
        concepts = filter(None, map(self.release.resolve, [query, *ids]))
        return [Match(concept, 1.0, f"id: {concept.id}", MatchKind.ID, concept.label) for concept in concepts]

    def _look_up_corrected(self, query: str, context: str, only_joins: bool) -> list[Match]:
        corrected = self.corrector.correct(query)
        if corrected == query or (only_joins and len(corrected) >= len(query)):
            return []
        return [
            replace(
                match,
                score=CEILING + (match.score - CEILING) * CORRECTED_SHARE,
                kind=MatchKind.UNLIKELY if match.kind == MatchKind.UNLIKELY else MatchKind.CORRECTED,
                reason=f"read as “{corrected}”: {match.reason}",
                correction=corrected,
            )
            for match in self._index.look_up(corrected, context)
        ]

    def _may_be_fuzzy(self, query: str, found: list[Match]) -> bool:
        """Nothing resembles an id, even one that the release lacks."""
        is_id = ID_SHAPED.fullmatch(query) or any(match.kind == MatchKind.ID for match in found)
        return bool(self.language.fold(query)) and not is_id

    def _with_correction(self, match: Match, query: str, corrected: str) -> Match:
        """A correction is offered with the matches whose name bears it out."""
        if match.kind != MatchKind.BROADER:
            return match
        fold = self.language.fold
        new_words = set(fold(corrected).split()) - set(fold(query).split())
        is_borne_out = new_words and new_words <= set(fold(match.name).split())
        return replace(match, correction=corrected) if is_borne_out else match

    @cached_property
    def _code_index(self) -> CodeIndex:
        return CodeIndex(self.release)

    @cached_property
    def _translation_index(self) -> TranslationIndex:
        return TranslationIndex(self.release, self.language)

    @cached_property
    def _fuzzy_index(self) -> FuzzyIndex:
        return FuzzyIndex(self._index, self._descriptions)

    @cached_property
    def _semantic_index(self) -> SemanticIndex:
        assert self.embeddings is not None
        return SemanticIndex(self.embeddings, self._extra_texts)


def _tidy(query: str) -> str:
    return " ".join(query[:LONGEST_QUERY].split())


def _ranked(matches: Iterable[Match]) -> list[Match]:
    """Each concept's best match, the best first."""

    def order(match: Match) -> tuple[float, int, str]:
        return -round(match.score, 5), namespace_rank(match.concept.namespace), match.concept.id

    return list(first_of_each(sorted(matches, key=order), key=lambda match: match.concept.id))
