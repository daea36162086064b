"""Which concepts a category's entries take in and leave out, in the site's present release."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from annotator import vocabulary
from annotator.gold.replacements import Replacements
from annotator.models import Corpus
from annotator.models.categories import Entry
from ontology.changes import ChangeKind, change_of
from ontology.concept import Concept
from ontology.release import Release

NAMES_LISTED = 3


class EntryConcepts:
    """Its ids are canonical, and follow what curators replaced.

    Of the entries that reach a concept the most specific decides. Where several are as specific, exclusion wins.
    """

    def __init__(self, entries: Sequence[Entry], corpus: Corpus) -> None:
        self._release, self._replacements = vocabulary.current_release(), Replacements(corpus.settlements)
        self.reach = {entry: self._reach(entry) for entry in entries if entry.concept}
        own = {entry: self._present_id(entry.concept) for entry in self.reach}
        # What each entry decides: all that it reaches, but for what a more specific one does.
        self.decided = {
            entry: reach.difference(
                *(self.reach[other] for other in own if own[other] in reach and own[entry] not in self.reach[other])
            )
            for entry, reach in self.reach.items()
        }
        self.excluded = frozenset[str]().union(*(ids for entry, ids in self.decided.items() if entry.excluded))
        self.included = frozenset[str]().union(*self.decided.values()) - self.excluded

    def notices(self, entry: Entry) -> list[str]:
        """Sentences on what releases and curators have made of an entry's concept since it was chosen."""
        if not entry.concept:
            return []
        chosen, notices = f"“{entry.label or entry.concept}” ({entry.concept})", []
        change = change_of(Concept(entry.concept, entry.label), self._release)
        replacement = self._replacements.concept(entry.concept)
        if replacement != entry.concept:
            notices.append(f"Curators replaced {chosen} with {self._named(replacement)}, which stands for it here.")
        elif change and change.now and change.kind == ChangeKind.MERGED:
            notices.append(f"{chosen} was merged into {self._named(change.now.id)}, which stands for it here.")
        elif change and change.now and change.kind == ChangeKind.RENAMED and entry.label:
            notices.append(f"{chosen} is now called “{change.now.label}”.")
        elif change and change.kind != ChangeKind.RENAMED:
            successors = " or ".join(self._named(id_) for id_ in (change.now.replaced_by if change.now else ()))
            notices.append(
                f"{chosen} is {'retired' if change.now else 'not in the present release'}. It still stands for earlier"
                f" links, but new runs will make none; add {successors or 'the concept that took its place'}."
            )
        if moved := sorted(self._moved_away(entry)):
            names = ", ".join(map(self._named, moved[:NAMES_LISTED]))
            more = f" and {len(moved) - NAMES_LISTED:,} more" if len(moved) > NAMES_LISTED else ""
            notices.append(f"Since {chosen} was chosen, the ontology has moved {names}{more} out from under it.")
        return notices

    def _reach(self, entry: Entry) -> frozenset[str]:
        tops = {entry.concept, self._followed(entry.concept)}
        reach = set(tops)
        if entry.narrower:
            reach.update(*map(self._release.descendants, tops))
            reach.difference_update(self._replacements_away(reach - tops))
            # A retired concept has no parents, but the links to it are as much within the branch as ever.
            lost = [id_ for id_ in self._former_descendants(entry) if not self._is_in_use(id_)]
            reach.update(id_ for id_ in lost if self._followed(id_) == id_)
        return frozenset(map(self._present_id, reach))

    def _replacements_away(self, concept_ids: Iterable[str]) -> list[str]:
        """Links to these count as links to their replacements, wherever in the ontology those stand."""
        return [id_ for id_ in concept_ids if self._replacements.concept(id_) != id_]

    def _moved_away(self, entry: Entry) -> set[str]:
        return {self._present_id(id_) for id_ in self._former_descendants(entry)} - self.reach[entry]

    def _former_descendants(self, entry: Entry) -> frozenset[str]:
        if not entry.narrower or entry.release in ("", self._release.digest):
            return frozenset()
        try:
            return _descendants_in(entry.release, entry.concept)
        except LookupError:
            return frozenset()

    def _is_in_use(self, concept_id: str) -> bool:
        return concept_id in self._release and not self._release[concept_id].retired

    def _followed(self, concept_id: str) -> str:
        concept_id = self._replacements.concept(concept_id)
        merged = [] if self._is_in_use(concept_id) else self._release.merged_into(concept_id)
        return merged[0].id if merged else concept_id

    def _present_id(self, concept_id: str) -> str:
        return self._release.canonical(self._followed(concept_id))

    def _named(self, concept_id: str) -> str:
        concept = self._release.get(concept_id)
        return f"“{concept.label}” ({concept_id})" if concept else concept_id


@lru_cache(maxsize=1000)
def _descendants_in(digest: str, concept_id: str) -> frozenset[str]:
    """Remembered, since opening a release is slow. Raises `LookupError` while the site lacks the release."""
    release: Release | None = vocabulary.stored_release(digest)
    if release is None:
        raise LookupError(digest)
    return release.descendants(concept_id)
