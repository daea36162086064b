"""The evidence for a link, and the confidence that follows from it."""

import math
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")


class Evidence(StrEnum):
    """Each value names a line of `weights.tsv`."""

    START = "start"  # the log odds before any evidence

    # The name that gave the first candidate
    LABEL = "label"
    SYNONYM = "synonym"
    LOOSE_SYNONYM = "loose synonym"
    PERIOD_NAME = "period name"
    BORROWED_NAME = "borrowed name"  # the lexicon's, for a concept of the same label in another vocabulary
    LEARNED_NAME = "learned name"
    DISEASE_ONTOLOGY = "disease ontology"  # the concept is of DOID, SYMP or HP
    INEXACT_SENSE = "inexact sense"
    SEVERAL_CONCEPTS = "several concepts"
    SEARCHED = "searched"  # no name gave it, but the search did
    SIMILARITY = "similarity"  # the search's score; the only evidence that comes in amounts other than 1

    # How the span was found
    LEARNED = "learned"
    ABBREVIATION = "abbreviation"  # one that the document defines
    LONG_FORM = "long form"  # what the document abbreviates, though no vocabulary has it
    ACRONYM = "acronym"  # one that the vocabulary lists
    ADJECTIVE = "adjective"  # "anaemic"
    REWORDING = "rewording"  # "cancer of the stomach"
    WIDER = "wider"  # only a wider wording is a name
    SHORTENED = "shortened"  # a name with a word left out
    HEADLESS = "headless"  # "Tay-Sachs"
    RUN_TOGETHER = "run together"  # a name of two words, printed as one
    EPONYM = "eponym"  # an unknown one
    SHAPE = "shape"  # an unknown word with the ending of a disease
    HEAD = "head"  # a word such as "lesion", with an unknown modifier
    SPACY = "pipeline"
    CHOSEN = "chosen"  # by a person or a model
    SITE_NAMED = "site named"  # a rewording that has a part of the body
    OF_NO_SITE = "of no site"  # one that goes on after its head, and has none

    # How the span was expanded
    MODIFIED = "modified"
    SITE = "site"
    CAUSE = "cause"
    NATURE = "nature"
    HEREDITY = "heredity"
    TECHNICAL_ADJECTIVE = "technical adjective"
    COORDINATED = "coordinated"  # "breast and ovarian cancer"
    SUBTYPE = "subtype"
    LONGER_NAME = "longer name"  # the expanded span has a concept of its own
    CUT_SHORT = "cut short"  # the name alone, where it could be expanded

    # Its words
    CORRECTED = "mended"  # an OCR slip
    ONE_WORD = "one word"
    EVERYDAY_WORD = "everyday word"
    VAGUE_WORD = "vague word"
    VAGUE_WORD_IN_DO = "vague word in the disease ontology"
    MISLEADING_WORD = "misleading word"
    DESCRIBING_WORD = "describing word"
    USUALLY_NO_DISEASE = "usually no disease"
    SHORTENED_TO_A_WORD = "shortened to a word"
    SHORTENED_TO_A_WORD_IN_DO = "shortened to a word in the disease ontology"
    SHORTENED_TO_A_RARE_WORD = "shortened to a rare word"
    TWO_LETTERS = "two letters"
    FOUR_LETTERS = "four letters"
    NUMBER_IN_ACRONYM = "number in acronym"

    # The words around it
    ILLNESS_FRAME = "illness frame"  # "died of _"
    GENE_FRAME = "gene frame"  # "_ gene"
    TECHNICAL_WORD_BEFORE = "technical word before"
    TECHNICAL_WORD_AFTER = "technical word after"
    MODIFIER_BEFORE = "modifier before"
    OF_AFTER = "of after"
    HEAD_AFTER = "head after"
    IN_A_LIST = "in a list"
    NAMED_NEARBY = "named nearby"
    REPEATED_ACRONYM = "repeated acronym"
    DOUBT_MET_BY_CUE = "doubt met by cue"
    DOUBT_MET_BY_FRAME = "doubt met by frame"
    DOUBT_MET_BY_LIST = "doubt met by list"


def read_weights(path: Path) -> dict[str, float]:
    """A weight for each `Evidence`. A file with a line too many or too few is refused."""
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    weights = {row[0]: float(row[1]) for row in rows}
    if unmatched := weights.keys() ^ set(Evidence):
        raise ValueError(f"{path} and the enum Evidence differ in: {', '.join(sorted(unmatched))}.")
    return weights


WEIGHTS = read_weights(WEIGHTS_FILE)


def confidence(evidence: Mapping[Evidence, float]) -> float:
    """The chance that span and concept are both right. Each piece of evidence adds its weight to the log odds."""
    odds = WEIGHTS[Evidence.START] + sum(WEIGHTS[name] * amount for name, amount in sorted(evidence.items()))
    return round(1 / (1 + math.exp(-odds)), 3)
