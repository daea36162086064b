"""Types of span, such as Disease, for the formats that need one. Nosograph itself has only a concept's namespace."""

from linking.spans import LinkedSpan
from ontology.concept import namespace_of

DISEASE = "Disease"
UNLABELLED = "Unlabelled"  # an unsure span with no concept, over text that a file says nobody has labelled
BY_NAMESPACE = {
    "SYMP": "Symptom",
    "HP": "Phenotype",
    "UPHENO": "Phenotype",
    "UBERON": "Anatomy",
    "NCBITaxon": "Species",
    "CHEBI": "Chemical",
    "CL": "Cell",
    "FOODON": "Food",
    "TRANS": "Transmission",
    "DISDRIV": "Driver",
    "ECO": "Evidence",
}


def kind_of(span: LinkedSpan) -> str:
    return "_".join(span.type.split()) or usual_kind(span)


def usual_kind(span: LinkedSpan) -> str:
    return BY_NAMESPACE.get(namespace_of(span.concept), DISEASE)
