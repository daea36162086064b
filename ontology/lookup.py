"""The concepts of which a query is a name, however it is spelt or worded."""

from collections.abc import Iterator
from dataclasses import replace

from ontology.lexicon import Lexicon
from ontology.match import Match, match_of
from ontology.name_index import Name, NameIndex
from ontology.sense import in_context
from ontology.spelling import fold

# These only order the matches: each step is smaller than any that it must not outweigh.
BY_WAY = {"folded": 0.0, "run together": 0.04, "reordered": 0.05, "same words": 0.08, "near words": 0.12}
BY_SCOPE = {"LABEL": 0.0, "EXACT": 0.01, "PERIOD": 0.02, "RELATED": 0.03, "NARROW": 0.03, "BROAD": 0.03}
RESPELT = 0.004
LATER_SENSE = 0.002
OTHER_CAPITALS = 0.13  # "cold" for the abbreviation COLD
RETIRED = 0.83  # below every name of a concept in use, above all that merely resembles the query
UNLIKELY = 0.81

REASONS = {
    "folded": "other spelling of",
    "run together": "other spelling of",
    "reordered": "other word order of",
    "same words": "other words for",
    "near words": "nearly the words of",
}


def look_up(index: NameIndex, lexicon: Lexicon, query: str, context: str = "") -> list[Match]:
    """One match for each concept, in no order."""
    best: dict[str, Match] = {}
    period: dict[str, Match] = {}
    for way, match in _matches(index, lexicon, query, context):
        id_ = match.concept.id
        if id_ not in best or match.score > best[id_].score:
            best[id_] = match
        if match.kind == "period" and way == "folded":
            period.setdefault(id_, match)
    # A period name that the ontology knows too is still a period name.
    return [
        replace(match, flag=period[id_].flag, note=period[id_].note) if id_ in period else match
        for id_, match in best.items()
    ]


def _matches(index: NameIndex, lexicon: Lexicon, query: str, context: str) -> Iterator[tuple[str, Match]]:
    for way, name in index.find(fold(query)):
        as_typed = name.text.casefold() == query.casefold()
        score = 1 - BY_WAY[way] - BY_SCOPE.get(name.scope, BY_SCOPE["RELATED"]) - (0 if as_typed else RESPELT)
        if _is_abbreviation(name.text) and not any(c.isupper() for c in query[1:]) and name.scope != "LABEL":
            score = min(score, 1 - OTHER_CAPITALS - BY_WAY[way] / 10)
        if name.sense:
            match = _period_match(name, score, lexicon, context)
        elif way in ("folded", "run together"):
            reason = "exact name" if name.scope == "LABEL" else f"synonym: {name.text}"
            match = match_of(name, score, reason if as_typed else f"{REASONS[way]} {name.text}", "exact")
        else:
            match = match_of(name, score, f"{REASONS[way]} {name.text}", "variant")
        if name.concept.retired:
            match = replace(match, score=RETIRED - (1 - match.score) / 10)
        yield way, match


def _period_match(name: Name, score: float, lexicon: Lexicon, context: str) -> Match:
    usual = lexicon.senses(name.text)
    senses = in_context(usual, context)
    assert name.sense is not None
    rank = senses.index(name.sense)
    reason = f"period name: {name.text}"
    if context and not senses[0].concept:
        return match_of(name, UNLIKELY - rank * LATER_SENSE, f"{reason}, though here it may be no disease", "unlikely")
    if rank == 0 and name.sense != usual[0]:
        reason += ", in the sense that the context suggests"
    return match_of(name, score - rank * LATER_SENSE, reason, "period")


def _is_abbreviation(name: str) -> bool:
    return name.isupper() and len(name) <= 6
