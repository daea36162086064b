"""Whose work an export holds: everyone's, the gold, one annotator's or one run's."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q

from annotator.formats.annotations.records import AnnotatedPassage, Entity
from annotator.formats.annotations.tally import Tally
from annotator.models import Coverage, Passage, Reading, User
from annotator.models.texts import DocumentQuerySet, PassageQuerySet
from ontology.errors import InputError


class Choice:
    def __init__(
        self, documents: DocumentQuerySet, viewer: User | None, one_opinion: bool, annotator: str, run: int | None
    ) -> None:
        if one_opinion and annotator and run is not None:
            raise InputError("This format has room for one opinion; name an annotator or a run, not both.")
        self.documents, self.viewer, self.one_opinion, self.run = documents, viewer, one_opinion, run
        self.readings = Reading.objects.visible_to(viewer) if viewer else Reading.objects.all()
        self.person = self._person(annotator) if annotator else None
        self.passages, self.lack = self._passages()

    def count(self, tally: Tally) -> int:
        """How many passages there are to write. Those that are left out go in the tally."""
        every = Passage.objects.visible().filter(document__in=self.documents)
        total, count = every.count(), self.passages.filter(document__in=self.documents).count()
        if not total:
            raise InputError("There are no passages to export.")
        if not count:
            advice = "; name an annotator or a run, or choose hf or jsonl" if self._is_gold else ""
            raise InputError(f"There is nothing to export, only passages {self.lack}{advice}.")
        tally.left_out[f"passages {self.lack}"] += total - count
        if self.viewer and (hidden := total - every.curated_by(self.viewer).count()):
            tally.note(f"For {hidden:,} of the passages you may see only your own work, so no other is exported.")
        return count

    def labelled_documents(self) -> Iterator[str]:
        """The names of those of which every split should get some."""
        passages = self.passages.filter(document=OuterRef("pk"))
        with_gold = self.documents.filter(Exists(passages.gold()))
        chosen = with_gold if with_gold.exists() else self.documents.filter(Exists(passages))
        return chosen.values_list("name", flat=True).iterator()

    def applied_to(self, passage: AnnotatedPassage) -> AnnotatedPassage | None:
        """None if the passage has lost what it was chosen for since the export began."""
        if self.person:
            own = tuple(r for r in passage.readings if r.annotator.pseudonym == self.person.pseudonym)
            passage = passage.model_copy(update={"readings": own, "gold": None, "decisions": ()})
        if not self.one_opinion:
            return passage
        entities: tuple[Entity, ...] | None
        if self.person:
            entities = next((reading.current for reading in passage.readings if reading.status == "finished"), None)
        elif self.run is not None:
            entities = passage.suggestions.get(self.run)
        else:
            entities = passage.gold and tuple(_with_remarks(mention, passage) for mention in passage.gold)
        return None if entities is None else passage.model_copy(update={"entities": entities})

    @property
    def _is_gold(self) -> bool:
        return self.one_opinion and not self.person and self.run is None

    def _person(self, name: str) -> User:
        theirs = self.readings.filter(user=OuterRef("pk"), passage__document__in=self.documents)
        for person in User.objects.filter(Q(username=name) | Q(pseudonym=name)).filter(Exists(theirs)):
            return person
        raise InputError(f"Nobody called “{name[:150]}” has a reading of these documents that you may see.")

    def _passages(self) -> tuple[PassageQuerySet, str]:
        passages = Passage.objects.visible()
        if self.person:
            theirs = self.readings.filter(passage=OuterRef("pk"), user=self.person)
            if self.one_opinion:
                return passages.filter(Exists(theirs.finished())), "that this annotator has not finished"
            return passages.filter(Exists(theirs)), "that this annotator has not read"
        if not self.one_opinion:
            return passages, ""
        passages = passages.curated_by(self.viewer) if self.viewer else passages
        if self.run is not None:
            covered = Coverage.objects.filter(passage=OuterRef("pk"), run=self.run)
            return passages.filter(Exists(covered)), "that this run has not done"
        return passages.gold(), "without gold"


def _with_remarks(mention: Entity, passage: AnnotatedPassage) -> Entity:
    """Gold keeps no comment or type of its own, so it takes those of the votes and decisions behind it."""
    votes = [
        vote
        for reading in passage.readings
        for vote in (reading.current if reading.status == "finished" else ())
        if vote.agrees_with(mention)
    ]
    decisions = [d for d in passage.decisions if any(entity.agrees_with(mention) for entity in d.entities)]
    comments = dict.fromkeys(filter(None, [*(v.comment for v in votes), *(d.comment for d in decisions[-1:])]))
    kind = next((vote.type for vote in votes if vote.type), "")
    return mention.model_copy(update={"comment": " / ".join(comments), "type": kind}) if comments or kind else mention
