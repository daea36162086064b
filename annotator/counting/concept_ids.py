"""The ids under which links to some concepts may be stored."""

from collections.abc import Iterable

from annotator import vocabulary
from annotator.gold.replacements import Replacements
from annotator.models import Corpus


def stored_ids(concept_ids: Iterable[str], corpus: Corpus, with_narrower: bool = True) -> frozenset[str]:
    """With the symptoms of the same names, and the ids that were merged into these or that curators replaced."""
    release, replacements = vocabulary.current_release(), Replacements(corpus.settlements)
    wanted = set(concept_ids)
    if with_narrower:
        wanted = wanted.union(*map(release.descendants, wanted))
    canonical = set(map(release.canonical, wanted))
    known = {*release, *(alt_id for concept in release.values() for alt_id in concept.alt_ids)}
    known.update(replacements.by_concept)
    return frozenset(id_ for id_ in known if release.canonical(replacements.concept(id_)) in canonical)
