"""Telling what a spreadsheet did to a cell from what a person typed in it."""

import re

# What a spreadsheet leaves of a term that it took for a date, a number, a truth value or a formula.
CONVERTED = re.compile(r"[\d\W]*(?:[^\W\d]{1,9}[\d\W]*)?")
TRUTH_VALUES = ("true", "false", "wahr", "falsch", "vrai", "faux", "sant", "falskt")
FORMULA_ERROR = re.compile(r"#[^\W\d][\w/]*[?!]?|Err:\d+")
NOT_PLAIN = re.compile(r"[^a-z0-9]")


def is_converted(cell: str, written: str) -> bool:
    """Whether a spreadsheet, and no person, may have made this cell of the text that was written."""
    if not cell or not written:
        return False
    if cell == written or FORMULA_ERROR.fullmatch(cell):
        return True
    if cell.casefold() in TRUTH_VALUES and written.casefold() in TRUTH_VALUES:
        return True
    if all(CONVERTED.fullmatch(text) and re.search(r"\d", text) for text in (cell, written)):
        # One that has kept its shape was typed: "T3" for "T4".
        return re.sub(r"\d+", "0", cell) != re.sub(r"\d+", "0", written) or not re.search(r"[^\W\d]", written)
    # An encoding may lack some of its letters.
    return not written.isascii() and NOT_PLAIN.sub("", cell.lower()) == NOT_PLAIN.sub("", written.lower())
