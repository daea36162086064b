"""Running a command in the tests' own process."""

from io import StringIO

from django.core.management import call_command


def run(*arguments):
    """What it prints on standard output."""
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()
