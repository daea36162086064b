"""Which concepts a category's entries take in and leave out, in the site's present release."""

from collections.abc import Sequence
from functools import lru_cache

from annotator import vocabulary
from annotator.counting.concept_ids import Diseases
from annotator.models import Corpus
from annotator.models.categories import Entry
from ontology.changes import ChangeKind, change_of
from ontology.concept import Concept

NAMES_LISTED = 3


class EntryConcepts:
    """Its sets hold every id under which a link may be stored.

    Of the entries that reach a concept the most specific decides. Where several are as specific, exclusion wins.
    """

    def __init__(self, entries: Sequence[Entry], corpus: Corpus) -> None:
        self._diseases, self._corpus = Diseases(corpus), corpus
        self._release = self._diseases.release
        self._reach = {entry: self._reach_of(entry) for entry in entries if entry.concept}
        self._own_id = {entry: self._diseases.successor(entry.concept) for entry in self._reach}
        self._decided = {entry: self._decided_by(entry) for entry in self._reach}
        self.excluded = frozenset[str]().union(*(ids for entry, ids in self._decided.items() if entry.excluded))
        self.included = frozenset[str]().union(*self._decided.values()) - self.excluded

    def included_by(self, entry: Entry) -> frozenset[str]:
        return self._decided[entry] - self.excluded

    def all_notices(self) -> list[str]:
        return [notice for entry in self._reach for notice in self.notices(entry)]

    def notices(self, entry: Entry) -> list[str]:
        """Sentences on what releases and curators have made of an entry's concept since it was chosen."""
        if not entry.concept:
            return []
        chosen = f"“{entry.label or entry.concept}” ({entry.concept})"
        notices = [f"{chosen} {fate}"] if (fate := self._fate(entry)) else []
        if moved := sorted(self._former_descendants(entry) - self._reach[entry]):
            names = ", ".join(map(self._named, moved[:NAMES_LISTED]))
            more = f" and {len(moved) - NAMES_LISTED:,} more" if len(moved) > NAMES_LISTED else ""
            notices.append(f"No longer under {chosen}, as they were when it was chosen: {names}{more}.")
        return notices

    def _fate(self, entry: Entry) -> str:
        if (successor := self._own_id[entry]) != entry.concept:
            how = "replaced by curators with" if entry.concept in self._corpus.settlements else "merged into"
            return f"was {how} {self._named(successor)}, which stands for it here."
        change = change_of(Concept(entry.concept, entry.label), self._release)
        if change is None:
            return ""
        if change.now and change.kind == ChangeKind.RENAMED:
            return f"is now called “{change.now.label}”." if entry.label else ""
        heirs = [each.id for each in self._release.merged_into(entry.concept)]
        successors = " or ".join(map(self._named, heirs or (change.now.replaced_by if change.now else ())))
        return (
            f"is {'retired' if entry.concept in self._release else 'not in the present release'}. It still stands for"
            f" earlier links; for later ones, add {successors or 'the concept that took its place'}."
        )

    def _reach_of(self, entry: Entry) -> frozenset[str]:
        # A retired concept has no parents, but the links to it are as much within the branch as ever.
        lost = [id_ for id_ in self._former_descendants(entry) if self._has_no_successor(id_)]
        return self._diseases.stored_ids([entry.concept], entry.narrower) | self._diseases.stored_ids(lost, False)

    def _decided_by(self, entry: Entry) -> frozenset[str]:
        """All that it reaches, but for what a more specific entry does."""
        reach, own_id = self._reach[entry], self._own_id[entry]
        within = (ids for other, ids in self._reach.items() if self._own_id[other] in reach and own_id not in ids)
        return reach.difference(*within)

    def _former_descendants(self, entry: Entry) -> frozenset[str]:
        if not entry.narrower or entry.release in ("", self._release.digest):
            return frozenset()
        try:
            return _descendants_in(entry.release, entry.concept)
        except LookupError:
            return frozenset()

    def _has_no_successor(self, concept_id: str) -> bool:
        is_in_use = concept_id in self._release and not self._release[concept_id].retired
        return not is_in_use and self._diseases.successor(concept_id) == concept_id

    def _named(self, concept_id: str) -> str:
        concept = self._release.get(concept_id)
        return f"“{concept.plain_label}” ({concept_id})" if concept else concept_id


@lru_cache(maxsize=1000)
def _descendants_in(digest: str, concept_id: str) -> frozenset[str]:
    """Remembered, since opening a release is slow. Raises `LookupError` while the site lacks the release."""
    release = vocabulary.stored_release(digest)
    if release is None:
        raise LookupError(digest)
    return release.descendants(concept_id)
