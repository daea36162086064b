"""What was counted, in words, for captions, files and answers."""

from typing import NamedTuple

from annotator.counting.groups import group_label, grouping_label
from annotator.counting.queries import ALONE
from annotator.counting.records import Counts, Query, Selection, Tier
from annotator.formats.report import counted
from annotator.models import OntologyRelease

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
    runs = selection.corpus.runs.filter(pk__in=counts.runs).order_by("pk")
    release = OntologyRelease.objects.active() if set(tiers) - {Tier.TEXT} else None
    return Provenance(
        corpus=selection.corpus.name,
        tier=" and ".join(tiers),
        run=" and ".join(f"{run.pk} ({run.title})" for run in runs),
        release=f"{release} ({release.digest[:DIGEST_CHARACTERS]})".strip() if release else "",
        query="; ".join(map(describe_query, queries)),
        selection=describe_selection(selection),
    )


def describe_query(query: Query) -> str:
    parts = [query.title]
    if query.kind == "disease":
        narrower = "without" if query.text.endswith(ALONE) else "with"
        parts = [f"{query.title} ({query.text.removesuffix(ALONE)}, {narrower} narrower concepts)"]
    elif query.kind == "category":
        parts = [f"the category {query.title}"]
    if query.name:
        parts.append(f"under the name “{query.name}”")
    if query.without_names:
        parts.append("under names other than " + ", ".join(f"“{name}”" for name in sorted(query.without_names)))
    if query.beside:
        parts.append("in passages that also hold " + " and ".join(map(describe_query, query.beside)))
    return ", ".join(parts)


def describe_selection(selection: Selection) -> str:
    """Empty for a whole corpus."""
    parts = []
    if selection.documents is not None:
        parts.append(counted(len(selection.documents), "document"))
    if selection.since and selection.until:
        parts.append(f"{selection.since} to {selection.until}")
    elif selection.since or selection.until:
        parts.append(f"from {selection.since}" if selection.since else f"up to {selection.until}")
    for by, groups in selection.facets.items():
        parts.append(f"{grouping_label(by)} " + " or ".join(f"“{group_label(by, group)}”" for group in groups))
    return "; ".join(parts)
