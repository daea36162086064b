"""What common diseases look like, in plain words."""

from functools import cache
from typing import NamedTuple

from ontology.rules import DATA, read_rules


class Description(NamedTuple):
    concept: str
    label: str
    text: str


@cache
def descriptions() -> tuple[Description, ...]:
    return tuple(
        Description(concept, label, text)
        for path in sorted((DATA / "descriptions").glob("*.tsv"))
        for concept, label, *texts in read_rules(f"descriptions/{path.name}")
        for text in texts
    )
