"""Categories as the lossless format holds them, and their limits. `models/categories.py` explains the fields."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from annotator.formats.annotations.records import BaseRecord, Moment, Person

NAME_LIMIT = 100
NOTE_LIMIT = 5000
TERM_LIMIT = 100
MOST_ENTRIES = 100  # the editor counts each one's hits
KEY = r"[0-9a-f]{8}"

Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$")]


class EntryRecord(BaseRecord):
    concept: Annotated[Line, Field(max_length=200)] = ""
    label: Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")] = ""
    release: Annotated[Line, Field(max_length=64)] = ""
    narrower: bool = False
    term: Annotated[Line, Field(max_length=TERM_LIMIT)] = ""
    excluded: bool = False

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.concept) == bool(self.term) or (self.term and not any(map(str.isalnum, self.term))):
            raise ValueError("an entry of a category needs either a concept or a term")
        return self


class CategoryVersionRecord(BaseRecord):
    key: Annotated[str, Field(pattern=f"^{KEY}$")]
    corpus: str = ""
    number: Annotated[int, Field(ge=1, lt=10**6)]
    stamp: Annotated[str, Field(pattern=r"^[0-9a-f]{6}$")]
    author: Person | None = None
    at: Moment
    name: Annotated[Line, Field(min_length=1, max_length=NAME_LIMIT)]
    note: Annotated[str, Field(max_length=NOTE_LIMIT, pattern=r"^[^\x00]*$")] = ""
    entries: Annotated[tuple[EntryRecord, ...], Field(min_length=1, max_length=MOST_ENTRIES)]
    is_removed: bool = False
    is_late: bool = False

    @model_validator(mode="after")
    def _includes_something(self) -> Self:
        if all(entry.excluded for entry in self.entries):
            raise ValueError("a category must include a concept or a term")
        return self
