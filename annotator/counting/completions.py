"""What the box offers while someone types. It reads no links, so it is the same for everyone."""

from contextlib import suppress
from dataclasses import dataclass

from annotator import vocabulary
from annotator.counting.categories.lookup import categories_in
from annotator.counting.categories.queries import describe
from annotator.counting.concept_ids import Diseases
from annotator.counting.queries import LONGEST_QUERY, parse_query
from annotator.formats.caseless import caseless
from annotator.models import Corpus
from annotator.models.categories import CATEGORY
from ontology.concept import CLINICAL
from ontology.errors import InputError
from ontology.grouping import first_of_each

MOST_DISEASES = 6
MOST_CATEGORIES = 4
SHORTEST_TYPED = 2  # characters


@dataclass(frozen=True, slots=True)
class Completion:
    kind: str  # as a query's
    label: str
    text: str  # for `q`
    note: str = ""  # such as "period name: phthisis"


def completions(typed: str, corpus: Corpus) -> list[Completion]:
    """What was typed, as it would be searched for; then categories; then diseases. It raises nothing."""
    typed = " ".join(typed.split())
    if len(typed) > LONGEST_QUERY:
        return []
    found = []
    with suppress(InputError):
        query = parse_query(typed, corpus)
        if not query.unknown_ids:
            found.append(Completion(query.kind, query.title, query.text))
    found += _categories(typed, corpus)
    if len(typed) >= SHORTEST_TYPED and vocabulary.active_release():
        found += _diseases(typed, corpus)
    return list(first_of_each(found, key=lambda completion: completion.text))


def _categories(typed: str, corpus: Corpus) -> list[Completion]:
    """Those whose names hold what was typed, first those that begin so."""
    part = caseless(typed).removeprefix(CATEGORY).strip()
    holding = [each for each in categories_in(corpus) if part in caseless(each.name) or part in each.key]
    holding.sort(key=lambda each: not caseless(each.name).startswith(part))
    return [
        Completion("category", each.name, each.query_text, describe(each.entries)) for each in holding[:MOST_CATEGORIES]
    ]


def _diseases(typed: str, corpus: Corpus) -> list[Completion]:
    """A symptom gives way to the disease of its name. Anatomy, chemicals and the like come only if they are named."""
    search, diseases = vocabulary.current_search(), Diseases(corpus)
    clinical = set(CLINICAL).intersection(search.release.namespaces)
    matches = [*search.look_up(typed), *search.search(typed.rstrip("*"), 2 * MOST_DISEASES, clinical)]
    found = []
    for match in first_of_each(matches, key=lambda match: diseases.current(match.concept.id)):
        concept_id = diseases.current(match.concept.id)
        label = diseases.label(concept_id)
        if match.is_name or not match.concept.retired:
            found.append(Completion("disease", label, concept_id, "" if match.name == label else match.reason))
    return found[:MOST_DISEASES]
