"""What the cells that a reviewer fills in mean, and how a decision reads in them."""

import re
from collections.abc import Collection
from functools import lru_cache

from annotator.checking.records import Judgement
from annotator.formats.annotations.iris import id_of
from annotator.formats.review_sheet.writer import NO_CONCEPT, NONE, RIGHT
from annotator.models import Flag, TermDecision, Verdict
from ontology.concept import Concept
from ontology.errors import InputError
from ontology.languages import printed_form
from ontology.release import Release

WORDS = {RIGHT: RIGHT, NONE: NONE, "not a disease": NONE, NO_CONCEPT: NO_CONCEPT, "no suitable concept": NO_CONCEPT}
YES = ("yes", "y", "x", "true", "1", "broader", "ja", "oui", "wahr", "vrai", "sant")
NO = ("no", "n", "false", "0", "nein", "non", "nej", "falsch", "faux", "falskt")
# Without a prefix, a word of a label could be taken for an id.
PREFIXED_ID = re.compile(r"https?://[^\s)\]]+|[A-Za-z][\w.]*(?:: ?|_)[A-Za-z]*\d[\w.-]*")
QUOTED_CHARACTERS = 80


def quoted(text: str) -> str:
    return f"“{text[:QUOTED_CHARACTERS]}”"


def concept_in(cell: str, release: Release) -> Concept | None:
    """By its id or IRI, which may have its label after it, or stand in brackets after its label."""
    if concept := release.resolve(id_of(cell)):
        return concept
    ids = list(PREFIXED_ID.finditer(cell))
    if len(ids) != 1 or "?" in cell.replace(ids[0][0], ""):
        return None
    before = cell[: ids[0].start()]
    return release.resolve(id_of(ids[0][0])) if not before or before.endswith(("(", "[")) else None


def concept_labelled(cell: str, release: Release) -> Concept | None:
    return _by_label(release).get(cell.casefold())


@lru_cache(maxsize=1)
def _by_label(release: Release) -> dict[str, Concept]:
    return {concept.label.casefold(): concept for concept in release.values() if not concept.retired}


def read_decision(cell: str, release: Release) -> str:
    """Empty, one of the words that a sheet offers, or a concept's id."""
    if not cell:
        return ""
    if word := WORDS.get(cell.casefold().strip(" .'\"“”‘’")):
        return word
    if concept := concept_in(cell, release):
        return concept.id
    if PREFIXED_ID.fullmatch(cell):
        raise InputError(f"the ontology has no concept {quoted(cell)}")
    if concept := concept_labelled(cell, release):  # not taken at its word, since "disease" is a label too
        raise InputError(f"{quoted(cell)} is a label; if you mean that concept, write its id, {concept.id}")
    raise InputError(f"{quoted(cell)} is no decision; write “{RIGHT}”, “{NONE}” or the id of one concept")


def checked_concept(concept_id: str, release: Release, namespaces: Collection[str]) -> Concept:
    concept = release.resolve(concept_id)
    if concept is None:
        raise InputError(f"the ontology has no concept {quoted(concept_id)}")
    if namespaces and concept.namespace not in namespaces:
        raise InputError(f"this corpus links only to {', '.join(namespaces)}, and so not to {concept.id}")
    return concept


def read_flag(cell: str) -> str:
    flag = cell.casefold() or Flag.NONE.value
    if flag not in Flag.values:
        raise InputError(f"the flag {quoted(cell)} is not one of {', '.join(Flag.values)}")
    return flag


def read_broader(cell: str) -> bool:
    if cell and cell.casefold() not in (*YES, *NO):
        raise InputError(f"“broader” is yes or no, not {quoted(cell)}")
    return cell.casefold() in YES


def decision_cell(decision: TermDecision | None, suggested: str) -> str:
    if decision is None:
        return ""
    if decision.verdict == Verdict.NONE:
        return NONE
    if not decision.concept:
        return NO_CONCEPT
    return RIGHT if decision.concept == suggested else decision.concept


def flag_under(judgement: Judgement | None, text: str, suggested_flag: str) -> str:
    flags = judgement.flags if judgement else {}
    return flags.get(printed_form(text)) or flags.get("") or suggested_flag


def broader_under(judgement: Judgement | None, suggested: str, is_suggested_as_broader: bool) -> bool:
    if judgement and judgement.broader is not None:
        return judgement.broader
    return is_suggested_as_broader and (judgement is None or judgement.concept == suggested)


def in_words(verdict: str, concept: str, label: str) -> str:
    if verdict == Verdict.NONE:
        return "not a disease"
    return f"{label} ({concept})" if concept else "no suitable concept"


def author_of(decision: TermDecision) -> str:
    return str(decision.user or "the command line")
