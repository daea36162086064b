"""Every disease that is linked in a corpus, and every name under which it is."""

from dataclasses import dataclass

from annotator import vocabulary
from annotator.counting.concept_ids import ALONE, Diseases
from annotator.counting.finding import Finder
from annotator.counting.links import NameTotal
from annotator.counting.words import name_key
from ontology.grouping import group_by_key


@dataclass(frozen=True, slots=True)
class LinkedName:
    """A name as linked to one disease. Its hits are those of `q=text` with `name=name`."""

    name: str
    printed: str
    hits: int
    is_flagged: bool  # historical or obsolete
    label: str  # of the disease
    text: str


@dataclass(frozen=True, slots=True)
class LinkedDisease:
    """Its hits are those of `q=text`, which leaves out its narrower concepts: they are listed by themselves."""

    concept: str
    label: str
    text: str
    hits: int
    names: list[LinkedName]  # the commonest first


def linked_diseases(finder: Finder, containing: str = "", only_flagged: bool = False) -> list[LinkedDisease]:
    """Of the whole corpus, the commonest first. One is kept, with all its names, if any of those passes the filters."""
    wanted = _Filter(containing, only_flagged, finder)
    return [disease for disease in _all(finder) if any(wanted.passes(name, disease) for name in disease.names)]


def linked_names(finder: Finder, containing: str = "", only_flagged: bool = False) -> list[LinkedName]:
    """Of the whole corpus, the commonest first. `containing` may be part of the name or of its disease's."""
    wanted = _Filter(containing, only_flagged, finder)
    names = [name for disease in _all(finder) for name in disease.names if wanted.passes(name, disease)]
    return sorted(names, key=lambda name: (-name.hits, name.name, name.text))


class _Filter:
    def __init__(self, containing: str, only_flagged: bool, finder: Finder) -> None:
        self._only_flagged = only_flagged
        self._typed, self._key = containing.strip().casefold(), name_key(containing)
        diseases = Diseases(finder.selection.corpus)
        matches = vocabulary.current_search().look_up(containing) if self._typed else []
        self._named = {diseases.current(match.concept.id) for match in matches}

    def passes(self, name: LinkedName, disease: LinkedDisease) -> bool:
        if self._only_flagged and not name.is_flagged:
            return False
        if self._typed in name.printed.casefold() or self._typed in disease.label.casefold():
            return True
        return disease.concept in self._named or bool(self._key and self._key in name.name)


def _all(finder: Finder) -> list[LinkedDisease]:
    diseases = Diseases(finder.selection.corpus)
    by_disease = group_by_key((total.concept, total) for total in finder.links.names())
    found = [_disease(concept_id, totals, diseases) for concept_id, totals in by_disease.items()]
    return sorted(found, key=lambda disease: (-disease.hits, disease.label, disease.concept))


def _disease(concept_id: str, totals: list[NameTotal], diseases: Diseases) -> LinkedDisease:
    label = diseases.label(concept_id)
    text = concept_id + ALONE if diseases.narrower(concept_id) else concept_id
    names = [LinkedName(each.name, each.printed, each.hits, each.is_flagged, label, text) for each in totals]
    return LinkedDisease(concept_id, label, text, sum(name.hits for name in names), names)
