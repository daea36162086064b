"""The names under which diseases are linked, summed from the tallies of their printed forms."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from annotator.counting.concept_ids import Diseases
from annotator.counting.link_index.reading import FormKey
from annotator.counting.printed_forms import usual_form
from annotator.models.link_index import BETWEEN_CONCEPTS
from ontology.grouping import group_by_key

MOST_REMEMBERED = 3  # lists of a whole corpus, as a lead, a curator and the annotators see it


class NameTotal(NamedTuple):
    name: str
    printed: str  # its usual form
    concept: str  # as `Diseases.current` gives it
    hits: int
    is_flagged: bool  # historical or obsolete, anywhere


_remembered: dict[Hashable, list[NameTotal]] = {}  # the last used is last
_remembering = threading.Lock()


def remembered(key: Hashable, make: Callable[[], list[NameTotal]]) -> list[NameTotal]:
    """A large corpus has a hundred thousand names, and most pages want them. `key` has all that they depend on."""
    names = _remembered.get(key) or make()
    with _remembering:
        _remembered.pop(key, None)
        _remembered[key] = names
        if len(_remembered) > MOST_REMEMBERED:
            del _remembered[next(iter(_remembered))]
    return list(names)


def name_totals(totals: Counter[FormKey], wanted: frozenset[str] | None, diseases: Diseases) -> list[NameTotal]:
    @cache
    def diseases_of(joined: str) -> Collection[str]:
        ids = joined.split(BETWEEN_CONCEPTS)
        if wanted is None:
            return set(map(diseases.current, ids))
        return [min(diseases.current(id_) for id_ in ids if id_ in wanted)]

    by_name = group_by_key(
        ((name, disease), (text, count, is_flagged))
        for (name, text, joined, is_flagged, _), count in totals.items()
        for disease in diseases_of(joined)
    )
    names = []
    for (name, disease), forms in by_name.items():
        text, hits, is_flagged = forms[0] if len(forms) == 1 else _together(forms)
        names.append(NameTotal(name, text, disease, hits, is_flagged))
    names.sort()
    names.sort(key=attrgetter("hits"), reverse=True)
    return names


def _together(forms: list[tuple[str, int, bool]]) -> tuple[str, int, bool]:
    counts: dict[str, int] = {}
    for text, count, _ in forms:
        counts[text] = counts.get(text, 0) + count
    return usual_form(counts), sum(counts.values()), any(is_flagged for _, _, is_flagged in forms)
