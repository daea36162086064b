"""The comments that a curator works through. A question is an annotation with a comment; nothing else is stored."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from annotator.models import Annotation, Membership, Passage, Reading, Reply
from annotator.models.annotations import AnnotationQuerySet
from annotator.models.passages import PassageQuerySet

LISTS = {"open": "Open", "answered": "Answered", "removed": "On removed annotations", "imported": "Imported"}
# In a shorter queue, the number of comments would tell a curator which passages gave other readers trouble.
SHORTEST_QUEUE_FOR_A_COUNT = 20

# The index of commented annotations serves the first condition. The second leaves out a comment of blanks alone.
HAS_COMMENT = ~Q(comment="") & Q(comment__regex=r"\S")
MADE_HERE = Q(reading__source=Reading.Source.SITE)


@dataclass(frozen=True, slots=True)
class Questions:
    """Those of one corpus, as one of its curators may see them. The curator's own are for the others to answer."""

    curator: Membership

    def visible(self) -> AnnotationQuerySet:
        """Every annotation on which this curator may answer, whether or not it has a comment."""
        return self._on(self._passage().labels_visible_to(self.curator.user))

    def listed(self, name: str) -> AnnotationQuerySet:
        """One of `LISTS`. Each comment is in exactly one; those that have waited longest come first."""
        if name == "answered":
            replied_to = self.visible().filter(pk__in=Reply.objects.standing().values("annotation"))
            return replied_to.filter(_is_answered() | ~HAS_COMMENT).order_by("-updated_at", "pk")
        return _unanswered(self.visible(), name).order_by("updated_at", "pk")

    def count_withheld(self) -> int | None:
        """The open ones in the curator's own queue. None if even their number must be withheld."""
        if not self.curator.takes_passages:
            return 0
        user = self.curator.user
        queue = self.curator.corpus.passages.included().in_queue_of(user)
        if queue[:SHORTEST_QUEUE_FOR_A_COUNT].count() < SHORTEST_QUEUE_FOR_A_COUNT:
            return None
        return _unanswered(self._on(self._passage().visible().in_queue_of(user)), "open").count()

    def _passage(self) -> PassageQuerySet:
        return Passage.objects.filter(pk=OuterRef("passage"), corpus=self.curator.corpus_id)

    def _on(self, passage: PassageQuerySet) -> AnnotationQuerySet:
        return Annotation.objects.filter(Exists(passage)).exclude(user=self.curator.user_id)


def _is_answered() -> Q:
    return Q(Exists(Reply.objects.standing().filter(annotation=OuterRef("pk"), comment=OuterRef("comment"))))


def _unanswered(annotations: AnnotationQuerySet, name: str) -> AnnotationQuerySet:
    """Nobody waits for an answer to a comment that they have removed, or that came in a file."""
    conditions = {
        "open": Q(removed=False) & MADE_HERE,
        "imported": Q(removed=False) & ~MADE_HERE,
        "removed": Q(removed=True),
    }
    return annotations.filter(HAS_COMMENT, ~_is_answered(), conditions[name])
