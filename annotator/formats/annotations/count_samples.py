"""Samples for corrected counts as the lossless format holds them. `models/count_samples.py` explains the fields."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from annotator.formats.annotations.records import BaseRecord, Count, Moment

SAMPLES = "samples for corrected counts"  # as reports name them
LARGEST_SIZE = 2000  # passages: the queue looks at every drawn one on each claim
MOST_PASSAGES = 20_000_000  # of a frame, which is unpacked in memory

Text = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]
Year = Annotated[int, Field(ge=1, le=9999)]


class CountSampleRecord(BaseRecord):
    """Its passages are numbered from 1 through its `documents`, each in the order of its lines."""

    corpus: str = ""
    query: Text
    title: Text
    definition: Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")] = ""
    tier: Literal["checked", "suggested"] = "checked"
    since: Year | None = None
    until: Year | None = None
    facets: dict[Text, tuple[Text, ...]] = {}
    seed: Count
    size: Annotated[int, Field(ge=1, le=LARGEST_SIZE)]
    is_stopped: bool = False
    drawn_at: Moment
    documents: tuple[tuple[Text, Count], ...]  # each one's name, and how many passages it has
    order: Annotated[tuple[Count, ...], Field(max_length=2 * LARGEST_SIZE)]
    frame: str

    @property
    def passages(self) -> int:
        return sum(count for _, count in self.documents)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.passages > MOST_PASSAGES or len(set(self.order)) < len(self.order):
            raise ValueError("a sample has too many passages, or one twice")
        return self
