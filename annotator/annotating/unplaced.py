"""Work that a correction left without a place, as pages show it."""

from dataclasses import dataclass
from typing import Any

from django.utils.safestring import SafeString

from annotator.models import Passage, UnplacedWork, User
from annotator.models.corrections import UnplacedWorkQuerySet
from annotator.web.highlights import Highlight, excerpt

LISTED_AT_HOME = 10


@dataclass(frozen=True, slots=True)
class UnplacedItem:
    work: UnplacedWork

    @property
    def label(self) -> str:
        return label_of(self._fields)

    @property
    def comment(self) -> str:
        return self._fields.get("comment", "")

    @property
    def in_old_text(self) -> SafeString:
        return excerpt(self.work.replaced.text, [Highlight(self.work.start, self.work.end)])

    @property
    def _fields(self) -> dict[str, Any]:
        """An annotation comes before its history, and a decision after those that it overruled."""
        return self.work.rows[0 if self.work.annotation_id else -1]["fields"]


@dataclass(frozen=True, slots=True)
class OwnUnplaced:
    items: list[UnplacedItem]
    reopened: list[Passage]
    more: int = 0


def label_of(fields: dict[str, Any]) -> str:
    """What an annotation or a decision says of its words."""
    spans = fields.get("mentions", [fields])
    names = [span["label"] or span.get("concept") or "no suitable concept" for span in spans]
    return ", ".join(names) or "nothing here"


def with_details(work: UnplacedWorkQuerySet) -> UnplacedWorkQuerySet:
    found = work.select_related("passage__corpus", "passage__document", "replaced", "user")
    return found.defer("replaced__matches", "replaced__earlier_work").order_by("passage__number", "start", "pk")


def own_unplaced(user: User, passage: Passage | None = None) -> OwnUnplaced:
    """All that waits for someone on one passage or, with none, the first of what waits for them anywhere."""
    own = UnplacedWork.objects.filter(user=user).visible_to(user)
    limit = None if passage else LISTED_AT_HOME
    if passage:
        own = own.filter(passage=passage)
    items = [UnplacedItem(work) for work in with_details(own.waiting())[:limit]]
    reopened = Passage.objects.filter(pk__in=own.reopened_readings().values("passage")).order_by("corpus", "number")
    listed = list(reopened.select_related("corpus")[:limit])
    is_cut = limit in (len(items), len(listed))
    more = own.waiting().count() + reopened.count() - len(items) - len(listed) if is_cut else 0
    return OwnUnplaced(items, listed, more)
