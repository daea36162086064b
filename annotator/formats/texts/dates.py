"""Dates as people spell them."""

import re
from datetime import datetime
from functools import lru_cache

from dateutil.parser import parse

from ontology.errors import InputError

UNKNOWN = {"", "n.d.", "n/a", "na", "unknown", "undated", "?", "-"}
# What two parses take from these, the text did not say. Both months have 31 days.
DEFAULTS = datetime(4, 1, 1), datetime(8, 3, 2)


@lru_cache(maxsize=1024)
def read_date(text: str, order: str = "") -> str:
    """As far as the text says: 1929, 1929-03 or 1929-03-16. Never a guess."""
    text = re.sub(r"^(\d{4})\.0$", r"\1", text.strip())
    if text.casefold() in UNKNOWN:
        return ""
    if re.fullmatch(r"\d{5}", text):
        raise InputError(f"the date “{text}” looks like a spreadsheet’s day number; format that column as dates")
    if re.match(r"\d{4}", text):
        date = _parsed(text, day_first=False)
    else:
        date, other = _parsed(text, day_first=order != "month-first"), _parsed(text, day_first=False)
        if date != other and not order and date[:4] in text:
            raise InputError(f"the date “{text}” may be {date} or {other}; write it so, or give the date order")
    if date[:4] not in text or not "1000" < date < "2200":
        raise InputError(f"the date “{text}” has no year of four digits; write it like 1929-03-16")
    return date


def _parsed(text: str, day_first: bool) -> str:
    try:
        one, two = (parse(text, default=default, dayfirst=day_first, ignoretz=True) for default in DEFAULTS)
    except (ValueError, ArithmeticError):
        raise InputError(f"“{text[:60]}” is not a date; write it like 1929-03-16, 1929-03 or 1929") from None
    return one.date().isoformat()[: 4 if one.month != two.month else 7 if one.day != two.day else 10]
