"""What a correction would do to a text and to the work on it.

A preview is plain data, so that an import can keep it. It holds everyone's work; `seen_by` leaves out what its reader
may not see, counts included, since "one can't be placed" would tell them that the words they changed are marked.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from annotator.annotating.carrying.stored_rows import BATCH
from annotator.annotating.carrying.text_change import TextChange
from annotator.annotating.carrying.work import CarriedWork
from annotator.annotating.unplaced import label_of
from annotator.corrections.differences import Difference, OldPassage, differences
from annotator.formats.report import counted
from annotator.models import Passage, Reading, User
from ontology.grouping import batched

DIFFERENCES_SHOWN = 50
ITEMS_SHOWN = 100
KINDS = ("annotation", "reading", "decision", "line", "exception")
COUNTED_ONLY = ("reading", "line", "exception")  # the other kinds are listed too
NAMES = {"reading": "finished reading", "line": "reviewed line", "exception": "unticked line"}


class Item(NamedTuple):
    kind: str
    is_carried: bool  # for a finished reading, whether it stays finished
    passage: int  # the old one's id
    number: int
    user: int  # 0 for the command line
    username: str = ""
    quote: str = ""
    new_quote: str = ""
    label: str = ""
    is_dropped: bool = False  # of a reading: its passage is dropped


@dataclass
class CorrectionPreview:
    differences: list[tuple[str, Difference]] = field(default_factory=list)  # each with its document's name
    more_differences: int = 0
    items: list[Item] = field(default_factory=list)
    passages: list[int] = field(default_factory=list)  # the old ones' ids
    hidden_passages: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> CorrectionPreview:
        shown = [(name, Difference(*difference)) for name, difference in stored["differences"]]
        return cls(shown, stored["more_differences"], [Item(*item) for item in stored["items"]], stored["passages"])

    def add(self, change: TextChange) -> CorrectionPreview:
        old = [OldPassage(each.number or 0, each.text, change.targets(each.pk)) for each in change.old]
        found = differences(old, dict(enumerate(passage.text for passage in change.new)))
        room = DIFFERENCES_SHOWN - len(self.differences)
        self.differences += [(change.document.name, difference) for difference in islice(found, room)]
        self.more_differences += sum(1 for _ in found)
        self.passages += [passage.pk for passage in change.old]
        items = list(_items(CarriedWork(change)))
        names = dict(User.objects.filter(pk__in={item.user for item in items}).values_list("pk", "username"))
        self.items += [item._replace(username=names.get(item.user, "")) for item in items]
        return self

    def seen_by(self, user: User) -> CorrectionPreview:
        visible: set[int] = set()
        for few in batched(self.passages, BATCH):
            visible.update(Passage.objects.filter(pk__in=few).labels_visible_to(user).values_list("pk", flat=True))
        items = [
            item for item in self.items if item.passage in visible or (item.user == user.pk and item.kind != "decision")
        ]
        return replace(self, items=items, hidden_passages=len(self.passages) - len(visible))

    @property
    def carried(self) -> list[Item]:
        """The annotations and decisions whose words change come first."""
        items = [item for item in self.items if item.is_carried and item.kind not in COUNTED_ONLY]
        return sorted(items, key=lambda item: item.quote == item.new_quote)

    @property
    def unplaced(self) -> list[Item]:
        return [item for item in self.items if not item.is_carried and item.kind not in COUNTED_ONLY]

    @property
    def reopened(self) -> list[Item]:
        return [item for item in self.items if not item.is_carried and item.kind == "reading" and not item.is_dropped]

    @property
    def carried_in_words(self) -> str:
        return _in_words(item for item in self.items if item.is_carried)

    @property
    def review_set_aside(self) -> str:
        """A sentence, if term review has lines that are not carried over."""
        lost = _in_words(item for item in self.items if not item.is_carried and item.kind in ("line", "exception"))
        return lost and f"Set aside unless the correction is taken back, since the words change: {lost}."

    @property
    def readings_dropped(self) -> int:
        return sum(item.is_dropped for item in self.items)

    def lines(self) -> list[str]:
        """For a terminal."""
        lines = [f"Carried over: {self.carried_in_words}."] if self.carried_in_words else []
        if unplaced := self.unplaced:
            lines.append(f"No place for {len(unplaced):,}, which their authors and the lead are shown:")
            lines += [
                f"  passage {item.number}: {item.username}'s {item.kind} “{item.quote}” ({item.label})"
                for item in unplaced[:ITEMS_SHOWN]
            ]
            lines += [f"  and {len(unplaced) - ITEMS_SHOWN:,} more"] * (len(unplaced) > ITEMS_SHOWN)
        if reopened := self.reopened:
            lines.append(f"Reopened, to be read again: {counted(len(reopened), 'finished reading')}.")
        if self.readings_dropped:
            lines.append(f"Gone with dropped passages: {counted(self.readings_dropped, 'finished reading')}.")
        if self.review_set_aside:
            lines.append(self.review_set_aside)
        return lines


def _in_words(items: Iterable[Item]) -> str:
    counts = Counter(item.kind for item in items)
    return ", ".join(counted(counts[kind], NAMES.get(kind, kind)) for kind in KINDS if counts[kind])


def _items(work: CarriedWork) -> Iterator[Item]:
    change = work.change
    old = {passage.pk: passage for passage in change.old}

    def item(kind: str, is_carried: bool, old_id: int, user: int, **words: Any) -> Item:
        return Item(kind, is_carried, old_id, old[old_id].number or 0, user, **words)

    for move in work.annotations:
        row, new_quote = move.row, move.place.text if move.place else ""
        if not row.removed:
            words = {"quote": row.text, "new_quote": new_quote, "label": label_of(vars(row))}
            yield item("annotation", bool(move.place), row.passage_id, row.user_id, **words)
    for moved in work.decisions:
        if decision := moved.standing:
            quote = new_quote = old[decision.passage_id].text[decision.start : decision.end]
            if moved.target is not None:
                values = moved.new_values[moved.rows.index(decision)]
                new_quote = change.new[moved.target].text[values["start"] : values["end"]]
            words = {"quote": quote, "new_quote": new_quote, "label": label_of(vars(decision))}
            yield item("decision", moved.target is not None, decision.passage_id, decision.curator_id, **words)
    for line in work.lines:
        term_decision = line.row.decision
        if term_decision.corpus_id == change.document.corpus_id and not term_decision.withdrawn_at:
            kind = "exception" if line.row.is_exception else "line"
            yield item(kind, bool(line.place), line.row.passage_id, term_decision.user_id or 0)
    reopened = {source.pk for each in work.readings if each.is_reopened for source in each.sources}
    for reading in work.old_readings:
        if reading.status == Reading.Status.FINISHED:
            is_dropped = reading.passage_id not in change.heirs
            is_carried = not is_dropped and reading.pk not in reopened
            yield item("reading", is_carried, reading.passage_id, reading.user_id, is_dropped=is_dropped)
