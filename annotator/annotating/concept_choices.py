"""The concepts that an expert may choose for a span, each with what choosing it would set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.annotating.help import search_hints, team_names
from annotator.annotating.hints import EarlierLink
from annotator.checking.records import Rule
from annotator.checking.team_names import sense_of
from annotator.models import Corpus, Flag, Membership, Passage
from ontology.concept import BROAD_CLASSES, Concept
from ontology.grouping import first_of_each
from ontology.lexicon import Relation
from ontology.lookup import Match, MatchKind
from ontology.release import Release
from ontology.search import ConceptSearch

LIMIT = 12
# A name that only resembles the words says nothing of their age, breadth or spelling.
NAMING_KINDS = (MatchKind.EXACT, MatchKind.PERIOD, MatchKind.VARIANT, MatchKind.CORRECTED, MatchKind.BROADER)
NAMESPACES = {
    "DOID": "disease",
    "SYMP": "symptom",
    "HP": "phenotype",
    "UBERON": "anatomy",
    "NCBITaxon": "organism",
    "CHEBI": "chemical",
    "CL": "cell type",
    "FOODON": "food",
    "TRANS": "transmission",
    "DISDRIV": "disease driver",
    "ECO": "evidence",
}


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """`words` are the span's, `context` is the text around them, and `query` is what stands in the search box."""

    query: str
    words: str = ""
    context: str = ""
    namespaces: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class ConceptChoice:
    concept: str
    label: str
    reason: str = ""
    retired: bool = False
    flag: str = Flag.NONE
    broader: bool = False
    typo: str = ""
    note: str = ""
    from_lexicon: bool = False


def choices_for(
    search: ConceptSearch, search_request: SearchRequest, member: Membership, passage: Passage | None
) -> list[ConceptChoice]:
    """The team's names, the expert's earlier links, then the search's results.

    Flag and typo follow the words, whatever was typed.
    """
    matches = search.search(search_request.query, LIMIT, search_request.namespaces, search_request.context)
    naming = (
        matches
        if search_request.query == search_request.words
        else search.look_up(search_request.words, context=search_request.context)
    )
    of_words = {match.concept.id: match for match in naming if match.kind in NAMING_KINDS}
    found = {match.concept.id: _choice(match, of_words.get(match.concept.id)) for match in matches}
    known = []
    for earlier_link in search_hints(member.user, search_request.query, passage):
        if not search_request.namespaces or earlier_link.concept.namespace in search_request.namespaces:
            known.append(_with_earlier_link(found.pop(earlier_link.concept.id, None), earlier_link, search_request))
    by_concept = {choice.concept: choice for choice in [*known, *found.values()]}
    decided = []
    for rule in team_names(member, search_request.query, passage):
        concept = search.release.resolve(rule.judgement.concept)
        if concept and (not search_request.namespaces or concept.namespace in search_request.namespaces):
            decided.append(_with_rule(by_concept.get(concept.id), concept, rule, search_request))
    return list(first_of_each([*decided, *by_concept.values()], key=lambda choice: choice.concept))[:LIMIT]


def quick_picks(release: Release, corpus: Corpus) -> list[ConceptChoice]:
    """The guideline's broad classes, as far as the release has them in use and the corpus wants them."""
    concepts = [concept for concept in map(release.get, BROAD_CLASSES) if concept and not concept.retired]
    wanted = namespaces_of(release, corpus)
    return [ConceptChoice(c.id, c.label, "broad class", broader=True) for c in concepts if c.namespace in wanted]


def namespaces_of(release: Release, corpus: Corpus) -> dict[str, str]:
    """Those to be annotated, each with what it holds in plain words where that is known; the commonest first."""
    wanted = corpus.namespaces or release.namespaces
    known = {namespace: holds for namespace, holds in NAMESPACES.items() if namespace in wanted}
    return known | {namespace: "" for namespace in wanted if namespace not in known}


def _choice(match: Match, of_words: Match | None) -> ConceptChoice:
    concept = match.concept
    is_glossed = match.flag != Flag.NONE or bool(match.note)
    from_lexicon = match.from_lexicon or (is_glossed and not match.from_lead)
    choice = ConceptChoice(
        concept.id, concept.label, match.reason, concept.retired, note=match.note, from_lexicon=from_lexicon
    )
    if of_words is None:
        return choice
    return replace(choice, flag=of_words.flag, broader=of_words.relation == Relation.BROADER, typo=of_words.correction)


def _with_rule(
    found: ConceptChoice | None, concept: Concept, rule: Rule, search_request: SearchRequest
) -> ConceptChoice:
    sense = sense_of(rule, search_request.words)
    choice = found or ConceptChoice(concept.id, concept.label, retired=concept.retired)
    where = "".join(f", in “{cue}”" for cue in sense.cues)
    reason = f"{sense.title}: {sense.name}{where}"
    choice = replace(choice, reason="; ".join(dict.fromkeys(filter(None, [reason, choice.reason]))))
    if search_request.query != search_request.words:
        return choice
    flag = rule.flag_of(search_request.words) or choice.flag
    broader = choice.broader if rule.judgement.broader is None else rule.judgement.broader
    return replace(choice, flag=flag, broader=broader)


def _with_earlier_link(
    found: ConceptChoice | None, earlier_link: EarlierLink, search_request: SearchRequest
) -> ConceptChoice:
    concept = earlier_link.concept
    choice = found or ConceptChoice(concept.id, concept.label, retired=concept.retired)
    choice = replace(choice, reason="; ".join(filter(None, [earlier_link.reason, choice.reason])))
    if search_request.query == search_request.words:
        return replace(choice, flag=earlier_link.flag_or(choice.flag), broader=earlier_link.broader)
    return choice
