"""Candidates for a mention: retrieval's own, and those that the model's keywords bring."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from linking.candidates import MOST_CANDIDATES, CandidateFinder
from linking.llm.entity import Entity, named
from linking.llm.exam import CHOICES
from linking.llm.excerpts import prompt
from linking.llm.model import Model
from linking.prompts import read_prompts
from linking.spans import Candidate
from ontology.grouping import first_of_each

KEYWORD = "[A-Za-z] [A-Za-z0-9' -]{2,48}"
ONE_KEYWORD_TOKENS = 10
THREE_KEYWORDS_TOKENS = 40


class KeywordSearch:
    def __init__(self, model: Model, finder: CandidateFinder) -> None:
        self._model = model
        self._finder = finder

    def search_widely(self, entity: Entity) -> Entity:
        """Up to three keywords and ten candidates, for CbEL as published and for OneNet."""
        prompts = read_prompts("shared")["keywords"]
        asked = prompt(prompts["instructions"], entity.excerpt.shown(), prompts["question"].format(term=entity.term))
        grammar = f'root ::= keyword (", " keyword){{0,2}}\nkeyword ::= {KEYWORD}'
        keywords = self._model.generate(asked, grammar, THREE_KEYWORDS_TOKENS).split(",")
        return self._with_candidates(entity, keywords, MOST_CANDIDATES)

    def search_briefly(self, entity: Entity) -> Entity:
        """One keyword and six candidates, with the default mode's instructions so that their prefix is shared."""
        prompts = read_prompts("default")
        asked = prompt(prompts["instructions"], entity.excerpt.shown(), prompts["keywords"].format(term=entity.term))
        keyword = self._model.generate(asked, f'root ::= {KEYWORD} "."?', ONE_KEYWORD_TOKENS)
        return self._with_candidates(entity, [keyword], CHOICES)

    def _with_candidates(self, entity: Entity, written: Sequence[str], count: int) -> Entity:
        """Retrieval's best have half the places, and all the searches take turns at the rest."""
        stripped = [keyword.strip(" .") for keyword in written]
        keywords = list(dict.fromkeys(keyword for keyword in stripped if keyword))
        own = entity.mention.candidates
        rankings = [*map(self._search, keywords), own[count // 2 :]]
        in_turns = filter(None, chain.from_iterable(zip_longest(*rankings)))
        # Retrieval's record of a concept has the lexicon's flag and reason.
        known = {candidate.concept: candidate for candidate in reversed(own)}
        found = [known.get(candidate.concept, candidate) for candidate in (*own[: count // 2], *in_turns)]
        canonical = self._finder.search.release.canonical
        candidates = first_of_each(found, key=lambda candidate: canonical(candidate.concept))[:count]
        step = {"stage": "keywords", "keywords": keywords, "candidates": [*map(named, candidates)]}
        return entity.after(step, candidates=candidates)

    def _search(self, keyword: str) -> tuple[Candidate, ...]:
        """The one search does the paper's fuzzy and n-gram matching, and matches meanings besides."""
        return tuple(
            Candidate(match.concept.id, match.concept.label, round(match.score, 3), f"the model's keyword: {keyword}")
            for match in self._finder.matches(keyword)
        )
