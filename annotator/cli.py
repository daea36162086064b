"""The entry point of `nosograph` and `manage.py`."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import Error

from annotator.faults import find_fault, terminal_message


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # texts are printed in any locale
    try:
        import annotator.settings  # noqa: F401  (Django would bury a wrong setting under a traceback)

        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except Error as error:  # from Django's own commands, such as `migrate`
        fault = find_fault(error)
        if fault is None:
            raise
        sys.exit(terminal_message(fault, error))
