"""What people type to be printed in a dataset."""

import re

from django import forms

# Control characters but for tabs and line ends, and those that would turn the text after them back to front.
UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def check_printable(text: str) -> None:
    """Unlike `str.isprintable`, this allows the joiners that Persian and Indian names need."""
    if UNPRINTABLE.search(text):
        raise forms.ValidationError("This holds an invisible control character; type it instead of pasting it.")


class PrintedLinesField(forms.CharField):
    """Browsers send line ends as CRLF, which would make text that was not touched look changed."""

    default_validators = [check_printable]

    def to_python(self, value: object) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")
