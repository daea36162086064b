"""What a user can say about their files, where the files don't say it themselves."""

from dataclasses import dataclass

LAYOUTS = ("auto", "lines", "wrapped")
DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str = ""
    layout: str = "auto"
    date_order: str = ""
    text_column: str = ""
