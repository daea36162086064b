"""The state of the site's database: whether it exists, is up to date, or is damaged.

Only SQLite is checked for damage, since PostgreSQL looks after its own files.
"""

import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotator.faults import DamagedDatabase, find_fault
from annotator.files.data_directory import has_content
from annotator.models import Corpus, word_index

JOURNAL_SUFFIXES = ("-wal", "-shm", "-journal")


def has_tables() -> bool:
    return Corpus._meta.db_table in connection.introspection.table_names()


def has_pending_migrations() -> bool:
    """Filling the full-text index is the last step of migrating."""
    return _is_behind(connection) or word_index.is_unfilled(connection)


def fill_word_index(using: str, **signalled: object) -> None:
    """If migrations have left it empty. It waits for the last of them, since it runs the newest code."""
    database = connections[using]
    has_index = word_index.TABLE in database.introspection.table_names()
    if has_index and word_index.is_unfilled(database) and not _is_behind(database, "annotator"):
        with transaction.atomic(using=using):
            word_index.rebuild(database)


def _is_behind(database: BaseDatabaseWrapper, app: str | None = None) -> bool:
    executor = MigrationExecutor(database)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes(app)))


def is_damaged(file: Path, thorough: bool = True) -> bool:
    """Reads every page and changes none. Being `thorough`, it also compares each index with its table."""
    check = "integrity_check" if thorough else "quick_check"
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, timeout=30)) as database:
            database.text_factory = bytes
            return database.execute(f"PRAGMA {check}(1)").fetchone() != (b"ok",)
    except UnicodeDecodeError:  # SQLite's complaint quotes the garbage that it found
        return True
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK":  # the next writer undoes a write that was cut short
            return False
        if isinstance(find_fault(error), DamagedDatabase):
            return True
        raise OperationalError(str(error)) from error


def site_is_damaged(thorough: bool = False) -> bool:
    if connection.vendor != "sqlite":
        return False
    file = _site_file()
    if not has_content(file):
        # SQLite would take it for a new database, and delete the log, which may be all that is left.
        return has_content(Path(f"{file}-wal"))
    return is_damaged(file, thorough)


def refuse_if_damaged() -> None:
    if site_is_damaged():
        raise DamagedDatabase


def move_damaged_database() -> Path:
    """Move the database to a new folder under `backups`, with copies of the files that a restore replaces."""
    connection.close()
    backups = settings.DATA_DIR / "backups"
    backups.mkdir(mode=0o700, exist_ok=True)
    folder = backups / f"damaged-{timezone.now():%Y%m%d-%H%M%S-%f}"
    folder.mkdir(mode=0o700)
    shutil.copy(settings.DATA_DIR / "secret_key", folder)
    if (settings.DATA_DIR / "lexicon").is_dir():
        shutil.copytree(settings.DATA_DIR / "lexicon", folder / "lexicon")
    for suffix in (*JOURNAL_SUFFIXES, ""):
        file = Path(f"{_site_file()}{suffix}")
        if file.exists():
            shutil.move(file, folder)
    return folder


class DamageMonitor:
    """Reading the whole database is too slow for every call of `/health`, so it waits until a request meets damage."""

    def __init__(self) -> None:
        self._is_suspected = False
        self._is_found = False
        self._lock = threading.Lock()

    def suspect(self) -> None:
        self._is_suspected = True

    def is_found(self) -> bool:
        with self._lock:
            if self._is_suspected and not self._is_found:
                self._is_found = site_is_damaged(thorough=True)
                self._is_suspected = False
            return self._is_found


def _site_file() -> Path:
    return Path(connection.settings_dict["NAME"])
