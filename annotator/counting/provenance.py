"""What was counted, in words, for captions, files and answers."""

from collections.abc import Mapping
from typing import NamedTuple

from annotator.counting.groups import group_label, grouping_label
from annotator.counting.records import Counts, Query, Selection, Tier
from annotator.formats.report import counted
from annotator.models import OntologyRelease, Run

DIGEST_CHARACTERS = 12  # of a release's hash: enough to tell two files of one version apart


class Provenance(NamedTuple):
    """Each is empty where it has no bearing: words alone rest on no run and no release."""

    corpus: str
    tier: str
    run: str
    release: str
    query: str
    selection: str  # its years and facets

    @property
    def sentence(self) -> str:
        return " ".join(f"{name.capitalize()}: {value}." for name, value in self._asdict().items() if value)


def provenance(counts: Counts) -> Provenance:
    selection, queries = counts.search.selection, counts.search.queries
    tiers = dict.fromkeys(map(selection.tier_of, queries))
    runs = Run.objects.filter(pk__in=counts.runs).order_by("pk")
    release = OntologyRelease.objects.active() if set(tiers) - {Tier.TEXT} else None
    return Provenance(
        corpus=" and ".join(corpus.name for corpus in (selection.corpus, *counts.other_corpora)),
        tier=" and ".join(tiers),
        run=" and ".join(f"{run.pk} ({run.title})" for run in runs),
        release=f"{release} ({release.digest[:DIGEST_CHARACTERS]})".strip() if release else "",
        query="; ".join(describe_query(query, counts.printed_names) for query in queries),
        selection=describe_selection(selection),
    )


def describe_query(query: Query, printed_names: Mapping[str, str] | None = None) -> str:
    printed = printed_names or {}
    parts = [query.title]
    if query.concept and not query.typed_beside:
        parts = [f"{query.title} ({query.concept}, {'without' if query.is_alone else 'with'} narrower concepts)"]
    elif query.kind == "category":
        parts = [f"the category “{query.title}” ({query.pinned_text}, {query.description})"]
    elif query.needs_links and (query.concepts or query.typed_beside):
        parts = [f"{query.title} ({query.text})"]
    if query.name:
        parts.append(f"under the name “{printed.get(query.name, query.name)}”")
    if query.without_names:
        names = (f"“{printed.get(name, name)}”" for name in sorted(query.without_names))
        parts.append(f"under names other than {', '.join(names)}")
    if query.narrowed_by:
        parts.append("in passages that also hold " + " and ".join(map(describe_query, query.narrowed_by)))
    return ", ".join(parts)


def describe_selection(selection: Selection) -> str:
    """Empty for a whole corpus."""
    parts = []
    if selection.documents is not None:
        named = f" named “{selection.prefix}…”" if selection.prefix else ""
        parts.append(counted(len(selection.documents), "document") + named)
    if selection.since and selection.until:
        parts.append(f"{selection.since} to {selection.until}")
    elif selection.since or selection.until:
        parts.append(f"from {selection.since}" if selection.since else f"up to {selection.until}")
    for by, groups in selection.facets.items():
        parts.append(f"{grouping_label(by)} " + " or ".join(f"“{group_label(by, group)}”" for group in groups))
    return "; ".join(parts)
