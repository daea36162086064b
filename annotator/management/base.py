"""What every command shares: progress on standard error, and a user's mistake as one sentence."""

import os
import sys
from argparse import ArgumentTypeError
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from annotator.faults import DamagedDatabase, DatabaseUnavailable, explain, find_fault
from annotator.progress import Terminal
from annotator.site.backups.damage import site_is_damaged
from ontology.errors import InputError

INTERRUPTED = 130


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"“{text}” is not a whole number of 1 or more")
    return int(text)


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


class NosographCommand(BaseCommand):
    requires_system_checks: list[str] = []  # they import every page, which no command needs
    suppressed_base_arguments = {"--version", "--settings", "--pythonpath", "--no-color", "--force-color", "-v"}
    interrupted = "Stopped."

    def needs_site(self, options: dict[str, Any]) -> bool:
        """With `--ontology`, a command that stores nothing works before `setup`."""
        return not options.get("ontology")

    def execute(self, *args: Any, **options: Any) -> Any:
        self.progress = Terminal(options.get("stderr") or sys.stderr)
        try:
            if self.needs_site(options) and has_pending_migrations():
                raise InputError(f"The site in {settings.DATA_DIR} is not ready; run `{settings.PROGRAM} setup`.")
            return super().execute(*args, **options)
        except BrokenPipeError:
            # As in `link … | head`. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except Exception as error:
            if sentence := _sentence_for(error):
                raise CommandError(sentence) from error
            raise
        except KeyboardInterrupt:
            raise CommandError(self.interrupted, returncode=INTERRUPTED) from None
        finally:
            self.progress.close()


def _sentence_for(error: Exception) -> str | None:
    fault = find_fault(error)
    is_unexplained = isinstance(fault, DatabaseUnavailable) if fault else not isinstance(error, InputError | OSError)
    if is_unexplained and not isinstance(error, CommandError):
        # Garbage that is read from a damaged page can fail in any way.
        with suppress(Error):
            fault = DamagedDatabase() if site_is_damaged() else fault
    if fault:
        return explain(fault, error)
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}."
    return None
