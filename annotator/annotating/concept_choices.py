"""The concepts that an expert may choose for a span, each with what choosing it would set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.annotating.help import search_hints
from annotator.annotating.hints import Precedent
from annotator.models import Corpus, Flag, Passage, User
from ontology.concept import BROAD_CLASSES
from ontology.match import cites_lexicon
from ontology.release import Release
from ontology.search import ConceptSearch, Match

LIMIT = 12
# A name that only resembles the words says nothing of their age, breadth or spelling.
NAMING_KINDS = ("exact", "period", "variant", "slip", "broader")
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
class Question:
    """`words` are the span's, `context` is the text around them, and `query` is what stands in the search box."""

    query: str
    words: str = ""
    context: str = ""
    namespaces: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    concept: str
    label: str
    reason: str = ""
    retired: bool = False
    flag: str = Flag.NONE
    broader: bool = False
    typo: str = ""
    note: str = ""
    from_lexicon: bool = False


def choices_for(search: ConceptSearch, question: Question, user: User, passage: Passage | None) -> list[Choice]:
    """The expert's precedents, then the search's results. Flag and typo follow the words, whatever was typed."""
    matches = search.search(question.query, LIMIT, question.namespaces, question.context)
    naming = matches if question.query == question.words else search.look_up(question.words, context=question.context)
    of_words = {match.concept.id: match for match in naming if match.kind in NAMING_KINDS}
    found = {match.concept.id: _choice(match, of_words.get(match.concept.id)) for match in matches}
    known = []
    for precedent in search_hints(user, question.query, passage):
        if not question.namespaces or precedent.concept.namespace in question.namespaces:
            known.append(_with_precedent(found.pop(precedent.concept.id, None), precedent, question))
    return [*known, *found.values()][:LIMIT]


def quick_picks(release: Release, corpus: Corpus) -> list[Choice]:
    """The guideline's broad classes, as far as the release has them in use and the corpus wants them."""
    concepts = [concept for concept in map(release.get, BROAD_CLASSES) if concept and not concept.retired]
    wanted = namespaces_of(release, corpus)
    return [Choice(c.id, c.label, "broad class", broader=True) for c in concepts if c.namespace in wanted]


def namespaces_of(release: Release, corpus: Corpus) -> dict[str, str]:
    """Those to be annotated, each with what it holds in plain words where that is known; the commonest first."""
    wanted = corpus.namespaces or release.namespaces
    known = {namespace: holds for namespace, holds in NAMESPACES.items() if namespace in wanted}
    return known | {namespace: "" for namespace in wanted if namespace not in known}


def _choice(match: Match, of_words: Match | None) -> Choice:
    concept = match.concept
    is_glossed = match.flag != Flag.NONE or bool(match.note)
    from_lexicon = cites_lexicon(match.reason) or (is_glossed and not match.from_lead)
    choice = Choice(
        concept.id, concept.label, match.reason, concept.retired, note=match.note, from_lexicon=from_lexicon
    )
    if of_words is None:
        return choice
    return replace(choice, flag=of_words.flag, broader=of_words.relation == "broader", typo=of_words.correction)


def _with_precedent(found: Choice | None, precedent: Precedent, question: Question) -> Choice:
    concept = precedent.concept
    choice = found or Choice(concept.id, concept.label, retired=concept.retired)
    choice = replace(choice, reason="; ".join(filter(None, [precedent.reason, choice.reason])))
    if question.query == question.words:
        return replace(choice, flag=precedent.flag_or(choice.flag), broader=precedent.broader)
    return choice
