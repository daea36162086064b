"""The dataset card of the Hugging Face layout. Its words are in `hf_card.md.jinja`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from annotator.formats.annotations.acknowledgements import HPO, hpo_acknowledgement
from annotator.formats.annotations.credit import Volunteers, acknowledgements_of, authors_of, bibtex
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.hf import ParquetPart
from annotator.formats.annotations.records import AnnotatedPassage
from linking.spans import LinkedSpan
from ontology.concept import namespace_of

TEMPLATE = Path(__file__).with_suffix(".md.jinja")
SOURCES_LISTED = 30
HUB_LICENCES = re.compile(r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-nc|-sa)?-3\.0|mit|apache-2\.0|odbl|odc-by|pddl")
FIGURES = {
    "span_f1": "Same span (F1)",
    "overlap_f1": "Overlapping span (F1)",
    "link_f1": "Same span and concept (F1)",
    "concept_kappa": "Concept on aligned spans (Cohen's κ)",
    "concept_alpha": "Concept on aligned spans (Krippendorff's α)",
    "flag_kappa": "Flag on aligned spans (Cohen's κ)",
}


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
    languages: set[str] = field(default_factory=set)
    checked_passages: int = 0
    bases: Counter[str] = field(default_factory=Counter)  # checked links
    reviewers: set[str | None] = field(default_factory=set)  # their pseudonyms

    def counting(self, passages: Iterable[AnnotatedPassage]) -> Iterator[AnnotatedPassage]:
        previous = None
        for passage in passages:
            if passage.document_key != previous:
                previous, document = passage.document_key, passage.document
                self.documents += 1
                self.languages.update([document.language] if document.language else [])
                self.years.update([document.year] if document.year else [])
                source = "; ".join(filter(None, [document.journal, document.source])) or "Not stated"
                is_listed = source in self.sources or len(self.sources) < SOURCES_LISTED
                self.sources[source if is_listed else "Others"] += 1
            self.passages += 1
            self.gold += passage.gold is not None
            self.open_decisions += len(passage.decisions) * (passage.gold is None)
            self.runs.update(passage.suggestions)
            if passage.checked is not None:
                self.checked_passages += 1
                self.bases.update(link.basis for link in passage.checked)
                self.reviewers.update(link.reviewer for link in passage.checked)
                self.releases.update(link.release for link in passage.checked)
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
    yield from passage.checked or ()
    if passage.gold is not None:
        yield from passage.gold
        yield from (each for decision in passage.decisions for each in decision.entities)


def content_version(parts: Sequence[ParquetPart]) -> str:
    """The same for the same data."""
    return hashlib.sha256("".join(part.sha256 for part in parts).encode()).hexdigest()[:12]


def dataset_card(
    header: Header,
    parts: Sequence[ParquetPart],
    stats: DatasetStats,
    agreement: Mapping[str, Any],
    version: str,
    volunteers: Volunteers,
) -> str:
    import jinja2  # slow to import, and nothing else needs it

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(escaped=_escaped, paragraph=_paragraph, figure=_figure, commas="{:,}".format)
    name = ", ".join(corpus.name for corpus in header.corpora)
    runs = [run for run in header.runs if run.id in stats.runs or header.tier]
    used_releases = stats.releases | {run.release for run in runs}
    figures = [group[figure] for group in (agreement, agreement["assisted"]) for figure in FIGURES]
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        front_matter=yaml.safe_dump(
            _metadata(name, header, parts, version, stats.languages), sort_keys=False, allow_unicode=True
        ),
        name=name,
        version=version,
        authors=authors_of(header),
        citation=bibtex(name, authors_of(header), datetime.now(UTC).year, version),
        acknowledgements=acknowledgements_of(header),
        volunteers=volunteers,
        header=header,
        parts=parts,
        stats=stats,
        share_checked=_share(stats.bases["seen"] + stats.bases["rule"], stats.bases.total()),
        runs=runs,
        used_releases=used_releases,
        releases_from_elsewhere=sorted(used_releases - {"", *(release.digest for release in header.releases)}),
        hpo_acknowledgement=hpo_acknowledgement(header, stats.hpo_releases),
        expertise=", ".join(f"{kind}: {count}" for kind, count in sorted(Counter(stats.readers.values()).items())),
        figures=FIGURES,
        unassisted=agreement,
        assisted=agreement["assisted"],
        remarks=[figure[key] for figure in figures for key in ("reason", "warning") if figure[key]],
    )


def _metadata(
    name: str, header: Header, parts: Sequence[ParquetPart], version: str, languages: set[str]
) -> dict[str, Any]:
    slug = re.sub(r"[^a-z0-9.]+", "-", header.licence.lower()).strip("-")
    slug = {"cc0": "cc0-1.0"}.get(slug, slug)
    licence = (
        {"license": slug} if HUB_LICENCES.fullmatch(slug) else {"license": "other", "license_name": slug or "other"}
    )
    configs: list[dict[str, Any]] = [
        {"config_name": configuration, "data_files": [{"split": part.split, "path": part.name} for part in own]}
        for configuration, own in groupby(parts, key=lambda part: part.configuration)
    ]
    configs[0]["default"] = True
    return {
        "pretty_name": name,
        **({"authors": authors} if (authors := authors_of(header)) else {}),
        **(licence if header.licence else {}),
        **({"language": sorted(languages)} if languages else {}),
        "version": version,
        "task_categories": ["token-classification"],
        "tags": ["entity-linking", "medical", *(["synthetic"] if header.is_sample else [])],
        "configs": configs,
    }


def _share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{part * 1000 // whole / 10:.1f}%" if whole else "n/a"


def _figure(figure: Mapping[str, Any]) -> str:
    if figure["value"] is None:
        return "n/a"
    return f"{figure['value']:.3f}" + (" ({:.3f} to {:.3f})".format(*figure["interval"]) if figure["interval"] else "")


def _escaped(value: object) -> str:
    """Users' text, as Markdown that shows it and does nothing else."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(value).split()))


def _paragraph(text: str) -> str:
    """The same at the start of a line, where more would make a heading, a list or a rule."""
    return re.sub(r"^(\d+(?=[.)])|(?=[#+=-]))", r"\1\\", _escaped(text))
