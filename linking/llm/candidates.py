"""Candidates for a mention: retrieval's own, and those that the model's keywords bring."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from linking.llm.entity import Entity, named
from linking.llm.exam import CHOICES
from linking.llm.excerpts import prompt
from linking.llm.model import Model
from linking.prompts import wording
from linking.records import Candidate
from ontology.search import ConceptSearch

MANY_CHOICES = 10
KEYWORD = "[A-Za-z] [A-Za-z0-9' -]{2,48}"
ONE_KEYWORD_TOKENS = 10
THREE_KEYWORDS_TOKENS = 40


class CandidateFinder:
    def __init__(self, model: Model, search: ConceptSearch, namespaces: tuple[str, ...]) -> None:
        self._model = model
        self._search = search
        self._namespaces = namespaces
        self._found_by = lru_cache(maxsize=5_000)(self._search_for)

    def search_widely(self, entity: Entity) -> Entity:
        """Up to three keywords and ten candidates, for CbEL as published and for OneNet."""
        words = wording("shared")["keywords"]
        asked = prompt(words["instructions"], entity.excerpt.shown(), words["question"].format(term=entity.term))
        grammar = f'root ::= keyword (", " keyword){{0,2}}\nkeyword ::= {KEYWORD}'
        keywords = self._model.write(asked, grammar, THREE_KEYWORDS_TOKENS).split(",")
        return self._searched(entity, keywords, MANY_CHOICES)

    def search_briefly(self, entity: Entity) -> Entity:
        """One keyword and six candidates, with the default mode's instructions so that their prefix is shared."""
        words = wording("default")
        asked = prompt(words["instructions"], entity.excerpt.shown(), words["keywords"].format(term=entity.term))
        keyword = self._model.write(asked, f'root ::= {KEYWORD} "."?', ONE_KEYWORD_TOKENS)
        return self._searched(entity, [keyword], CHOICES)

    def _searched(self, entity: Entity, written: Sequence[str], count: int) -> Entity:
        """Retrieval's best have half the places, and all the searches take turns at the rest."""
        keywords = [*dict.fromkeys(filter(None, (keyword.strip(" .") for keyword in written)))]
        own = entity.mention.candidates
        rankings = [*(self._found_by(keyword) for keyword in keywords), own[count // 2 :]]
        found: dict[str, Candidate] = {}
        for candidate in (*own[: count // 2], *(c for turn in zip_longest(*rankings) for c in turn if c)):
            # Retrieval's record of a concept has the lexicon's flag and reason.
            candidate = next((known for known in own if known.concept == candidate.concept), candidate)
            found.setdefault(self._search.release.canonical(candidate.concept), candidate)
        candidates = tuple(found.values())[:count]
        step = {"stage": "keywords", "keywords": keywords, "candidates": [*map(named, candidates)]}
        return entity.after(step, candidates=candidates)

    def _search_for(self, keyword: str) -> tuple[Candidate, ...]:
        """The one search does the paper's fuzzy and n-gram matching, and matches meanings besides."""
        return tuple(
            Candidate(match.concept.id, match.concept.label, round(match.score, 3), f"the model's keyword: {keyword}")
            for match in self._search.search(keyword, limit=MANY_CHOICES, namespaces=self._namespaces)
            if not match.concept.retired
        )
