"""SSSOM: gold's period terms, each mapped to the concepts that it has meant, and the term decisions in force."""

import csv
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

import yaml

from annotator.formats.annotations.acknowledgements import HPO, hpo_acknowledgement, release_of, short_name
from annotator.formats.annotations.header import Header, TermDecisionRecord
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.report import Report, counted
from annotator.formats.spreadsheet import as_text
from linking.spans import LinkedSpan
from ontology.concept import namespace_of
from ontology.decision_columns import COLUMN_TYPES, ONLY_IN_PART, DecisionColumns
from ontology.languages import printed_form
from ontology.lexicon_file import BARE_ID_PREFIX, CONCEPT_ID, NO_TERM

COLUMNS = (
    *("subject_label", "subject_type", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "object_source", "object_source_version", "comment", "flag"),
)
EXTENSIONS = {"flag": "xsd:string", "tier": "xsd:string", "corpus": "xsd:string"} | COLUMN_TYPES
COLUMNS_WITH_DECISIONS = (
    *("subject_label", "subject_type", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("mapping_justification", "author_label", "object_source", "object_source_version", "mapping_date", "comment"),
    *EXTENSIONS,
)
OBO = "http://purl.obolibrary.org/obo/"
OBO_ONTOLOGIES = ("doid", "hp", "mondo", "symp")
PREFIXES = {"MESH": "http://id.nlm.nih.gov/mesh/", "OMIM": "https://omim.org/entry/", "MIM": "https://omim.org/entry/"}
NOT_BY_A_PERSON = "semapv:UnspecifiedMatching"
NO_LICENCE = "https://w3id.org/sssom/license/unspecified"
BEFORE_THE_WORDS = re.compile(r"^[\W_]+")  # it could start a comment or a formula

Row = dict[str, str]


def write_sssom(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_mappings(header, passages, file, report)


def write_mappings(header: Header, passages: Iterable[AnnotatedPassage], file: TextIO, report: Report) -> None:
    """Gold's rows, then the decisions', oldest first. With any decisions, each row names its tier."""
    rows, of_hpo = _gold_rows(header, passages, report)
    for decision in header.term_decisions:
        if decision.concept and not _has_curie(decision.concept, decision.release):
            report.left_out["term decisions with an id that SSSOM can't hold"] += 1
            continue
        rows.append(_decision_row(header, decision))
        if namespace_of(rows[-1]["object_id"]) == HPO:
            of_hpo.add(decision.release)
    report.done["mappings"] += len(rows)
    columns = COLUMNS_WITH_DECISIONS if header.term_decisions else COLUMNS
    cells = [[row.get(column, "") for column in columns] for row in rows]
    metadata = yaml.safe_dump(_metadata(header, rows, mapping_set_id(cells), of_hpo), sort_keys=False, width=1000)
    file.writelines(f"#{line}\n" for line in metadata.splitlines())
    csv.writer(file, delimiter="\t", lineterminator="\n").writerows([columns, *cells])


def _gold_rows(header: Header, passages: Iterable[AnnotatedPassage], report: Report) -> tuple[list[Row], set[str]]:
    """A row for each flagged term and concept, and the releases from which those of HPO come.

    Where a term's mentions differ, the commonest wording and marks win.
    """
    senses: dict[tuple[str, str], Counter[tuple[str, str, str, bool]]] = defaultdict(Counter)
    releases: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for span in (span for passage in passages for span in passage.spans or ()):
        term = _subject(span.typo or span.text)
        if reason := _reason_to_leave_out(span, term):
            report.left_out[reason] += 1
            continue
        for concept in span.concepts or [NO_TERM]:
            label = " ".join(span.label.split()) if concept == span.concept else ""
            senses[term.casefold(), concept][term, label, span.flag, span.broader] += 1
            releases[term.casefold(), concept][span.release] += 1
    rows = []
    for (key, concept), seen in sorted(senses.items()):
        term, label, flag, broader = seen.most_common(1)[0][0]
        row = _mapping(header, term, concept, label, broader, releases[key, concept].most_common(1)[0][0])
        rows.append(row | {"comment": f"Annotated {counted(seen.total(), 'time')}", "flag": flag, "tier": "gold"})
    of_hpo = {digest for (_, concept), used in releases.items() if namespace_of(concept) == HPO for digest in used}
    return rows, of_hpo


def _decision_row(header: Header, decision: TermDecisionRecord) -> Row:
    """A name that is no disease denies the match that was suggested or, if none was, finds no term."""
    columns = DecisionColumns(**{field.name: getattr(decision, field.name) for field in fields(DecisionColumns)})
    is_denial = decision.verdict == "none" and _has_curie(decision.suggested, decision.release)
    concept = (decision.suggested if is_denial else decision.concept) or NO_TERM
    flag, broader = _marks(header, decision)
    row = _mapping(header, _subject(decision.text), concept, decision.label, broader, decision.release)
    if decision.reviewer and decision.reviewer.model_labelled:
        row["mapping_justification"] = NOT_BY_A_PERSON
    return {
        **row,
        **columns.cells(),
        "predicate_modifier": "Not" if is_denial else "",
        "author_label": as_text(decision.reviewer.pseudonym) if decision.reviewer else "",
        "mapping_date": decision.at.date().isoformat(),
        "comment": _comment(decision, columns),
        "flag": flag,
        "tier": "checked",
        "corpus": as_text(_one_line(decision.corpus)),
    }


def _marks(header: Header, decision: TermDecisionRecord) -> tuple[str, bool]:
    """The flag and `broader` of the name as it is printed here: the reviewer's, or else the run's."""
    if decision.verdict == "none":
        return "", False
    flag, was_broader = header.suggested_marks.get(decision.key, ("none", False))
    form = printed_form(decision.text)
    stays_broader = was_broader and decision.concept == decision.suggested
    broader = stays_broader if decision.broader is None else decision.broader
    return decision.flags.get(form) or decision.flags.get("") or flag, broader


def _comment(decision: TermDecisionRecord, columns: DecisionColumns) -> str:
    """What the extension slots say, for a reader who lacks them."""
    remarks = ["Term decision" if columns.is_for_whole_name else ONLY_IN_PART]
    if decision.before or decision.after:
        remarks.append(f"in “{f'{decision.before} _ {decision.after}'.strip()}”")
    if decision.verdict == "none":
        remarks.append("not a disease")
    if decision.comment:
        remarks.append(_one_line(decision.comment))
    return "; ".join(remarks)


def _mapping(header: Header, term: str, concept: str, label: str, broader: bool, release: str) -> Row:
    source, version = _source(header, release) if concept == NO_TERM else ("", "")
    return {
        "subject_label": term,
        "subject_type": "rdfs literal",
        "predicate_id": "skos:broadMatch" if broader else "skos:exactMatch",
        "object_id": _curie(concept),
        "object_label": as_text(_one_line(label)),
        "mapping_justification": NOT_BY_A_PERSON if header.is_sample else "semapv:ManualMappingCuration",
        "object_source": source,
        "object_source_version": version,
    }


def _subject(text: str) -> str:
    return BEFORE_THE_WORDS.sub("", _one_line(text))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _has_curie(concept: str, release: str) -> bool:
    """An id without a prefix is of the team's own scheme if a release had it. Otherwise nothing says whose it is."""
    return bool(CONCEPT_ID.fullmatch(concept) if namespace_of(concept) else concept and release)


def mapping_set_id(rows: list[list[str]]) -> str:
    """It also tells an export from one that has been edited, so it must stay the same for the same rows."""
    return f"urn:nosograph:{hashlib.sha256(repr(rows).encode()).hexdigest()[:16]}"


def _curie(concept: str) -> str:
    return concept if namespace_of(concept) else BARE_ID_PREFIX + quote(concept, safe="")


def _source(header: Header, digest: str) -> tuple[str, str]:
    """The ontology in which no term was found, and its version. SSSOM asks for it beside `NoTermFound`."""
    digest = digest or next((release.digest for release in header.releases if release.is_active), "unknown")
    release = release_of(header, digest)
    version = as_text(" ".join(release.version.split())) if release else ""
    if release and short_name(release) in OBO_ONTOLOGIES:
        return f"obo:{short_name(release)}", version
    return f"nosograph:release-{quote(digest, safe='')}", version


def _reason_to_leave_out(span: LinkedSpan, term: str) -> str:
    if not span.historical:
        return "annotations of terms that are not flagged historical or obsolete"
    if span.unsure:
        return "unsure annotations"
    if not term or not all(_has_curie(concept, span.release) for concept in span.concepts):
        return "annotations with no words, or with an id that has no prefix"
    return ""


def _metadata(header: Header, rows: list[Row], set_id: str, hpo_releases: set[str]) -> dict[str, Any]:
    prefixes = sorted({namespace_of(row["object_id"]) for row in rows} - {"sssom"})
    spdx = re.sub(r"\s+", "-", header.licence.upper())
    is_known = re.fullmatch(r"CC0-1\.0|CC-BY(-NC)?(-SA|-ND)?-[34]\.0", spdx)
    address = header.licence if re.fullmatch(r"https?://\S+", header.licence) else NO_LICENCE
    remarks = ["Invented text; model-labelled."] if header.is_sample else []
    if header.licence:
        remarks.append(f"Licence: {header.licence}.")
    if hpo_releases:
        remarks.append(hpo_acknowledgement(header, hpo_releases))
    extensions = EXTENSIONS if header.term_decisions else {"flag": EXTENSIONS["flag"]}
    title = "Term decisions" if header.tier == "checked" else "Period terms"
    if header.term_decisions and any(row["tier"] == "gold" for row in rows):
        title = "Period terms and term decisions"
        remarks.append("Rows of the tier gold come from readings, and those of the tier checked from term review.")
    elif header.term_decisions:
        title = "Term decisions"
    has_obo_source = any(row["object_source"].startswith("obo:") for row in rows)
    return {
        "curie_map": {
            **{prefix: PREFIXES.get(prefix, f"{OBO}{prefix}_") for prefix in prefixes},
            "nosograph": "urn:nosograph:",
            **({"obo": OBO} if has_obo_source else {}),
        },
        "mapping_set_id": set_id,
        "mapping_set_title": f"{title} of {', '.join(corpus.name for corpus in header.corpora)}",
        "license": f"https://spdx.org/licenses/{spdx}" if is_known else address,
        **({"comment": " ".join(remarks)} if remarks else {}),
        "extension_definitions": [
            {"slot_name": slot, "property": f"nosograph:{slot}", "type_hint": kind} for slot, kind in extensions.items()
        ],
    }
