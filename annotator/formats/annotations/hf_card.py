"""The dataset card of the Hugging Face layout: what it holds, how it was made, and how to cite it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import yaml

from annotator.formats.annotations.acknowledgements import HPO, hpo_acknowledgement
from annotator.formats.annotations.hf import ParquetPart
from annotator.formats.annotations.records import AnnotatedPassage, Header
from linking.spans import LinkedSpan
from ontology.concept import namespace_of

SOURCES_LISTED = 30
HUB_LICENCES = re.compile(r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-nc|-sa)?-3\.0|mit|apache-2\.0|odbl|odc-by|pddl")
ROWS = {
    "gold": "A passage with the annotations that its readers agreed on, or that a curator settled",
    "historical": "A gold passage with only its terms flagged historical or obsolete",
    "votes": "One reading of a passage, finished or not, under a stable pseudonym",
    "suggestions": "What one run of a linker proposed for a passage; nobody has checked it",
    "passages": "A passage that nobody has read yet",
}
FIGURES = {
    "span_f1": "Same span (F1)",
    "overlap_f1": "Overlapping span (F1)",
    "link_f1": "Same span and concept (F1)",
    "concept_kappa": "Concept on aligned spans (Cohen's κ)",
    "concept_alpha": "Concept on aligned spans (Krippendorff's α)",
    "flag_kappa": "Flag on aligned spans (Cohen's κ)",
}
COLUMNS = """\
`text` is the passage, and `document` and `line` say where it stands. Each of its `entities` has `start` and `end`
(Unicode code points, end exclusive), `text`, `concept` (null: no suitable concept; `concepts` lists all that are
acceptable), `label`, and a `flag` for the term: `none`, `historical` (met mainly in old texts) or `obsolete` (out of
use, or changed in meaning). `broader` marks a concept wider than the term, and `typo` holds the corrected words. An
`unsure` entity is no fact: score and train on its words neither way."""
GOLD_RULE = """\
A passage has gold once it has the required readings, and every span and concept in it is agreed by a majority or
settled by a curator. Until then the whole passage is left out of `gold`. Each row of `votes` records whether its
reader saw suggestions, hints or others' spans."""


@dataclass(slots=True)
class DatasetStats:
    """What the card says about the passages, counted as they go by."""

    documents: int = 0
    passages: int = 0
    gold: int = 0
    open_decisions: int = 0
    years: set[int] = field(default_factory=set)
    sources: Counter[str] = field(default_factory=Counter)  # documents
    readers: dict[str, str] = field(default_factory=dict)  # their expertise
    releases: set[str] = field(default_factory=set)
    hpo_releases: set[str] = field(default_factory=set)  # those from which a concept of HPO was taken
    runs: set[int] = field(default_factory=set)

    def counting(self, passages: Iterable[AnnotatedPassage]) -> Iterator[AnnotatedPassage]:
        previous = None
        for passage in passages:
            if passage.document_key != previous:
                previous, document = passage.document_key, passage.document
                self.documents += 1
                self.years.update([document.year] if document.year else [])
                source = "; ".join(filter(None, [document.journal, document.source])) or "Not stated"
                is_listed = source in self.sources or len(self.sources) < SOURCES_LISTED
                self.sources[source if is_listed else "Others"] += 1
            self.passages += 1
            self.gold += passage.gold is not None
            self.open_decisions += len(passage.decisions) * (passage.gold is None)
            self.runs.update(passage.suggestions)
            for reading in passage.readings:
                self.readers[reading.annotator.pseudonym] = reading.annotator.shown_expertise
                self.releases.update(vote.release for vote in reading.entities)
            for span in _spans_in_rows(passage):
                if HPO in map(namespace_of, span.concepts):
                    self.hpo_releases.add(span.release)
            yield passage


def _spans_in_rows(passage: AnnotatedPassage) -> Iterator[LinkedSpan]:
    yield from (vote for reading in passage.readings for vote in reading.current)
    yield from (each for predictions in passage.suggestions.values() for each in predictions)
    if passage.gold is not None:
        yield from passage.gold
        yield from (each for decision in passage.decisions for each in decision.entities)


def content_version(parts: Sequence[ParquetPart]) -> str:
    """The same for the same data."""
    return hashlib.sha256("".join(part.sha256 for part in parts).encode()).hexdigest()[:12]


def dataset_card(
    header: Header, parts: Sequence[ParquetPart], stats: DatasetStats, agreement: Mapping[str, Any], version: str
) -> str:
    name = ", ".join(corpus.name for corpus in header.corpora)
    licence = _escaped(header.licence) or "none is set"
    sections = [
        f"---\n{yaml.safe_dump(_metadata(name, header, parts, version), sort_keys=False, allow_unicode=True)}---",
        f"# {_escaped(name)}",
        "**A sample: the text is invented, and its labels are model-labelled.**" if header.is_sample else "",
        "Passages whose names of diseases are linked to the concepts of an ontology, made with Nosograph.",
        f"Version: {_escaped(version)}. Licence: {licence}. To cite it, give its name and this version.",
        "## Contents",
        _table(
            ["Configuration", "Split", "Rows", "Entities", "A row is"],
            [[p.configuration, p.split, f"{p.rows:,}", f"{p.spans:,}", ROWS[p.configuration]] for p in parts],
        ),
        COLUMNS,
        "No document is divided between splits." if any(part.split != "train" for part in parts) else "",
        "## Sources",
        *_sources(stats),
        "## Ontology",
        _releases(header, stats),
        _escaped(hpo_acknowledgement(header, stats.hpo_releases)) if stats.hpo_releases else "",
        "## Method",
        *_method(header, stats),
        "## Agreement",
        *_agreement(agreement),
        "## Checksums",
        "SHA-256:\n\n```\n" + "".join(f"{part.sha256}  {part.path}\n" for part in parts) + "```",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _metadata(name: str, header: Header, parts: Sequence[ParquetPart], version: str) -> dict[str, Any]:
    slug = re.sub(r"[^a-z0-9.]+", "-", header.licence.lower()).strip("-")
    slug = {"cc0": "cc0-1.0"}.get(slug, slug)
    licence = (
        {"license": slug} if HUB_LICENCES.fullmatch(slug) else {"license": "other", "license_name": slug or "other"}
    )
    configs: list[dict[str, Any]] = [
        {"config_name": configuration, "data_files": [{"split": part.split, "path": part.path} for part in own]}
        for configuration, own in groupby(parts, key=lambda part: part.configuration)
    ]
    configs[0]["default"] = True
    return {
        "pretty_name": name,
        **(licence if header.licence else {}),
        "version": version,
        "task_categories": ["token-classification"],
        "tags": ["entity-linking", "medical", *(["synthetic"] if header.is_sample else [])],
        "configs": configs,
    }


def _sources(stats: DatasetStats) -> list[str]:
    years = " to ".join(map(str, sorted({min(stats.years), max(stats.years)}))) if stats.years else "not known"
    return [
        f"Documents: {stats.documents:,}. Passages: {stats.passages:,}. Years: {years}.",
        _table(["Source", "Documents"], [[source, f"{count:,}"] for source, count in stats.sources.most_common()]),
    ]


def _releases(header: Header, stats: DatasetStats) -> str:
    used = stats.releases | {run.release for run in header.runs if run.id in stats.runs}
    elsewhere = sorted(used - {"", *(release.digest for release in header.releases)})
    return _table(
        ["Release", "Version", "SHA-256"],
        [
            [f"{release.name} (a starter vocabulary)" if release.is_starter else release.name, release.version, digest]
            for release in header.releases
            if (digest := release.digest) in used or release.is_active
        ]
        + [["Of imported annotations", "", digest] for digest in elsewhere],
    )


def _method(header: Header, stats: DatasetStats) -> list[str]:
    kinds = ", ".join(f"{kind}: {count}" for kind, count in sorted(Counter(stats.readers.values()).items()))
    corpora = [
        [c.name, c.readings_required, f"{c.unassisted_share:.0%}", c.guideline_version, c.licence or "none is set"]
        for c in header.corpora
    ]
    runs = [
        [run.id, f"{run.linker} (another system)" if run.is_external else run.linker, run.mode, run.detector, run.model]
        for run in header.runs
        if run.id in stats.runs
    ]
    return [
        GOLD_RULE,
        f"Readers: {len(stats.readers)}{f' ({kinds})' if kinds else ''}. "
        f"Passages with gold: {stats.gold:,}; without: {stats.passages - stats.gold:,}.",
        _table(["Corpus", "Readings required", "Share read unassisted", "Guideline version", "Licence"], corpora),
        _table(["Run", "Linker", "Mode", "Detector", "Model"], runs) if runs else "",
    ]


def _agreement(agreement: Mapping[str, Any]) -> list[str]:
    groups = agreement, agreement["assisted"]
    if not any(group["passages"] for group in groups):
        return ["n/a: no passage has been finished by two readers."]
    rows = [[title, *(_figure(group[name]) for group in groups)] for name, title in FIGURES.items()]
    remarks = (group[name][remark] for group in groups for name in FIGURES for remark in ("reason", "warning"))
    return [
        "Between pairs of readers, on the passages that both finished, with 95% intervals.",
        _table(["Figure", "Unassisted", "Assisted"], [["Passages", *(f"{g['passages']:,}" for g in groups)], *rows]),
        " ".join(dict.fromkeys(filter(None, remarks))),
    ]


def _figure(figure: Mapping[str, Any]) -> str:
    if figure["value"] is None:
        return "n/a"
    return f"{figure['value']:.3f}" + (" ({:.3f} to {:.3f})".format(*figure["interval"]) if figure["interval"] else "")


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_escaped(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _escaped(text: str) -> str:
    """Users' text, as Markdown that shows it and does nothing else."""
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
