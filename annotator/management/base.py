"""What every command shares: progress on standard error, and a user's mistake as one sentence."""

import os
import sys
from argparse import ArgumentTypeError
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import Error

from annotator.faults import DamagedDatabase, DatabaseUnavailable, find_fault, terminal_message
from annotator.progress import TerminalProgress
from annotator.site.database import has_pending_migrations, site_is_damaged
from ontology.errors import InputError

INTERRUPTED = 130


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"“{text}” is not a whole number of 1 or more")
    return int(text)


class NosographCommand(BaseCommand):
    requires_system_checks: list[str] = []  # they import every page, which no command needs
    suppressed_base_arguments = {"--version", "--settings", "--pythonpath", "--no-color", "--force-color", "-v"}
    interrupted = "Stopped."
    needs_site = True

    def execute(self, *args: Any, **options: Any) -> Any:
        self.progress = TerminalProgress(options.get("stderr") or sys.stderr)
        try:
            # With `--ontology`, a command that stores nothing works before `setup`.
            if self.needs_site and not options.get("ontology") and has_pending_migrations():
                raise InputError(f"The site in {settings.DATA_DIR} is not ready; run `{settings.PROGRAM} setup`.")
            return super().execute(*args, **options)
        except BrokenPipeError:
            # As in `link … | head`. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except Exception as error:
            if message := _message_for(error):
                raise CommandError(message) from error
            raise
        except KeyboardInterrupt:
            raise CommandError(self.interrupted, returncode=INTERRUPTED) from None
        finally:
            self.progress.close()


def _message_for(error: Exception) -> str | None:
    fault = find_fault(error)
    is_unknown = fault is None and not isinstance(error, InputError | OSError)
    if (is_unknown or isinstance(fault, DatabaseUnavailable)) and not isinstance(error, CommandError):
        # Garbage that is read from a damaged page can fail in any way.
        with suppress(Error):
            fault = DamagedDatabase() if site_is_damaged() else fault
    if fault:
        return terminal_message(fault, error)
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}."
    return None
