"""What a user can say about their files, where the files don't say it themselves."""

from dataclasses import dataclass

from ontology.errors import InputError

LAYOUTS = ("auto", "lines", "wrapped")
DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str = ""
    layout: str = "auto"
    date_order: str = ""
    text_column: str = ""
    keep_all: bool = False  # headings, page numbers and the like are to be read too
    no_columns: bool = False  # leave a table's further columns out

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"“{self.encoding}” is not an encoding; try utf-8, cp1252, latin-1 or mac-roman."
            ) from None
