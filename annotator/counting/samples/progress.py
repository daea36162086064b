"""How far a sample has been read, and what holds it up."""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotator.counting.samples.drawing import FEWEST_READ
from annotator.gold.store import recompute_outdated
from annotator.models import CountSample, Membership, Passage, Reading

Standing = Passage.Standing


class Drawn(NamedTuple):
    pk: int
    number: int
    standing: str
    is_excluded: bool
    finished_readings: int
    is_skipped: bool  # by anyone


@dataclass(frozen=True, slots=True)
class SampleProgress:
    """As one viewer may know it. For them, a passage in their own queue is not yet settled."""

    sample: CountSample
    read: int  # passages that have their readings, or need none any more
    prefix: list[int]  # the numbers that count: those before the first that is not settled
    disputed: list[int]  # numbers, in the sample's order
    skipped: list[int]
    next_unread: int | None  # the first that is not settled, if it waits for readings
    is_blind: bool  # the viewer has a queue

    # A passage's stratum, which says whether it has suggestions, could be worked out from these three.

    @property
    def seed(self) -> int | None:
        return None if self.is_blind else self.sample.seed

    @property
    def strata(self) -> dict[str, int] | None:
        return None if self.is_blind else self.sample.strata

    @property
    def order(self) -> list[int] | None:
        return None if self.is_blind else self.sample.numbers

    @property
    def is_finished(self) -> bool:
        return len(self.prefix) == self.sample.size

    @property
    def needed(self) -> int:
        """How many more must count before there is an estimate."""
        return max(min(FEWEST_READ, sum(self.sample.strata.values())) - len(self.prefix), 0)

    @property
    def held_up(self) -> int:
        """Those that have their readings, and don't count yet."""
        return self.read - len(self.prefix)

    @property
    def sentence(self) -> str:
        said = [f"{self.read:,} of {self.sample.size:,} sampled passages have been read."]
        if self.held_up:
            said.append(f"They count in their random order, so {self.held_up:,} of these must wait.")
        if self.needed:
            said.append(f"{self.needed:,} more must be read and settled before there is a corrected count.")
        if self.sample.is_stopped and not self.is_finished:
            said.append("The sample is stopped.")
        return " ".join(said)


def progress_of(sample: CountSample, viewer: Membership | None) -> SampleProgress:
    """The viewer curates. A passage that was excluded, removed or joined to another holds nothing up."""
    recompute_outdated()
    passages = Passage.objects.numbered(sample.corpus_id, sample.numbers)
    skips = Reading.objects.filter(passage=OuterRef("pk"), status=Reading.Status.SKIPPED)
    rows = map(Drawn._make, passages.annotate(is_skipped=Exists(skips)).values_list(*Drawn._fields))
    present = {row.number: row for row in rows if not row.is_excluded}
    drawn = [present[number] for number in sample.numbers if number in present]
    hidden: set[int] = set()
    if viewer and viewer.takes_passages:
        hidden.update(passages.in_queue_of(viewer.user).values_list("pk", flat=True))
    visible = [row for row in drawn if row.pk not in hidden]
    unsettled = present.keys() - {row.number for row in visible if row.standing == Standing.GOLD}
    prefix = list(takewhile(lambda number: number not in unsettled, sample.numbers))
    waiting = [row for row in visible if row.standing == Standing.WAITING]
    is_next = waiting and sample.numbers[len(prefix)] == waiting[0].number
    return SampleProgress(
        sample,
        read=sample.size - sum(row.standing == Standing.WAITING for row in drawn),
        prefix=prefix,
        disputed=[row.number for row in visible if row.standing == Standing.DISPUTED],
        skipped=[row.number for row in waiting if row.is_skipped],
        next_unread=waiting[0].number if is_next else None,
        is_blind=bool(viewer and viewer.takes_passages),
    )
