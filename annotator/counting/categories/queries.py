"""A category as a query."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.counting.categories.concepts import EntryConcepts
from annotator.counting.categories.lookup import version_for
from annotator.counting.records import Query
from annotator.models import CategoryVersion, Corpus
from annotator.models.categories import PIN, Entry

ENTRIES_DESCRIBED = 8  # of the included, and of the excluded, so that a caption stays a few lines


def parse_category(text: str, corpus: Corpus) -> Query:
    """`category:KEY`, perhaps pinned to a version. Raises `InputError`."""
    return category_query(version_for(text, corpus), corpus, is_pinned=PIN in text)


def category_query(version: CategoryVersion, corpus: Corpus, is_pinned: bool = False) -> Query:
    """A removed category can still be counted, so that its addresses last."""
    concepts = EntryConcepts(version.entries, corpus)
    notices = concepts.all_notices()
    title = f"{version.name} (version {version.number})" if is_pinned else version.name
    if version.is_removed and not is_pinned:
        title += " (removed)"
        notices.insert(0, f"The category “{version.name}” has been removed. It is counted as it last stood.")
    return replace(
        entries_query(version.entries, concepts),
        text=version.pinned_text if is_pinned else version.query_text,
        title=title,
        pinned_text=version.pinned_text,
        description=f"version {version.number} of {version.at:%Y-%m-%d}: {describe(version.entries)}",
        notices=tuple(notices),
    )


def entries_query(entries: Sequence[Entry], concepts: EntryConcepts) -> Query:
    """It has no text, since no address gives it."""
    return Query(
        "",
        "",
        "category",
        concepts=concepts.included,
        phrases=tuple(entry.term for entry in entries if entry.term and not entry.excluded),
        without_phrases=tuple(entry.term for entry in entries if entry.term and entry.excluded),
        without_concepts=concepts.excluded,
    )


def describe(entries: Sequence[Entry]) -> str:
    """What a category holds, in a line or two."""
    included = _listed([entry for entry in entries if not entry.excluded])
    excluded = _listed([entry for entry in entries if entry.excluded])
    return f"{included}; without {excluded}" if excluded else included


def _listed(entries: Sequence[Entry]) -> str:
    more = len(entries) - ENTRIES_DESCRIBED
    return ", ".join(map(str, entries[:ENTRIES_DESCRIBED])) + (f" and {more} more" if more > 0 else "")
