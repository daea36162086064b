"""The columns in which a row of a file of names holds a term decision. In SSSOM they are extension slots."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from ontology.errors import InputError
from ontology.lexicon import FLAGS

VERDICTS = ("link", "none")
SOURCES = ("suggested", "dropped", "added")
BOOLEANS = {"": None, "true": True, "false": False}
# Each column, with its type in SSSOM.
COLUMN_TYPES = {
    "verdict": "xsd:string",
    "found_as": "xsd:string",
    "suggested": "xsd:string",
    "before": "xsd:string",
    "after": "xsd:string",
    "other_senses": "xsd:string",
    "form_flags": "xsd:string",
    "is_broader": "xsd:boolean",
    "words_before": "xsd:integer",
    "words_after": "xsd:integer",
}
# Other tools drop extension slots. A comment that begins so then still shows that the row is not for every occurrence.
ONLY_IN_PART = "Term decision on some occurrences only"


@dataclass(frozen=True, slots=True)
class DecisionColumns:
    """Which occurrences of its name a row is about, and what it makes of them besides giving a concept."""

    verdict: str
    source: str = "suggested"
    suggested: str = ""
    before: str = ""
    after: str = ""
    other_senses: tuple[tuple[str, str], ...] = ()  # each a source and a suggested concept, which it leaves be
    flags: Mapping[str, str] = field(default_factory=dict, hash=False)  # by printed form; under "", for the name
    broader: bool | None = None
    words_before: int = 0
    words_after: int = 0

    @property
    def is_for_whole_name(self) -> bool:
        return not (self.before or self.after or self.other_senses or self.words_before or self.words_after)

    def cells(self) -> dict[str, str]:
        return {
            "verdict": self.verdict,
            "found_as": self.source,
            "suggested": _escaped(self.suggested),
            "before": self.before,
            "after": self.after,
            "other_senses": "|".join(f"{source}={_escaped(concept)}" for source, concept in self.other_senses),
            "form_flags": "|".join(f"{flag}={_escaped(form)}" for form, flag in sorted(self.flags.items())),
            "is_broader": "" if self.broader is None else str(self.broader).lower(),
            "words_before": str(self.words_before or ""),
            "words_after": str(self.words_after or ""),
        }


def read_decision(row: Mapping[str, str], where: str) -> DecisionColumns | None:
    """None for a row that holds no decision. A team's own table may use any of these titles for something else."""
    if not row.keys() >= COLUMN_TYPES.keys() or not row["verdict"]:
        if row.get("note", "").startswith(ONLY_IN_PART):
            raise InputError(
                f"{where} no longer says which occurrences of “{row['name']}” it is about. "
                "Use the file as it was exported, with all of its columns."
            )
        return None

    def chosen(column: str, value: str, choices: Collection[str]) -> str:
        if value.lower() not in choices:
            raise InputError(f"{where}: “{value}” in {column} is not one of {', '.join(filter(None, choices))}.")
        return value.lower()

    def pairs(column: str, choices: Collection[str]) -> list[tuple[str, str]]:
        items = [item.strip().partition("=") for item in row[column].split("|") if item.strip()]
        return [(chosen(column, key, choices), unquote(value)) for key, _, value in items]

    def number(column: str) -> int:
        if not re.fullmatch(r"(-?[0-9]{1,2}(\.0)?)?", row[column]):
            raise InputError(f"{where}: “{row[column]}” in {column} is not a number of words.")
        return int(float(row[column] or 0))

    return DecisionColumns(
        verdict=chosen("verdict", row["verdict"], VERDICTS),
        source=chosen("found_as", row["found_as"], SOURCES),
        suggested=unquote(row["suggested"]),
        before=row["before"],
        after=row["after"],
        other_senses=tuple(pairs("other_senses", SOURCES)),
        flags={form: flag for flag, form in pairs("form_flags", FLAGS)},
        broader=BOOLEANS[chosen("is_broader", row["is_broader"], BOOLEANS)],
        words_before=number("words_before"),
        words_after=number("words_after"),
    )


def _escaped(text: str) -> str:
    """Without the marks that part a cell's items, or that would begin a formula."""
    return re.sub(r"[%|=]|^[+@-]", lambda mark: f"%{ord(mark[0]):02X}", text)
