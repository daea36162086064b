"""The folder that holds all of a site's state, which only its owner may read, and the secret key in it."""

import os
import re
import sqlite3
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.utils import get_random_secret_key
from filelock import FileLock

from annotator.faults import NO_SPACE
from annotator.files import durable

DATABASE = "nosograph.sqlite3"
KEY = "secret_key"
LIST_OF_BACKUPS = "backups.jsonl"
FILES = (KEY, LIST_OF_BACKUPS, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", f"{DATABASE}-journal")
FOLDERS = ("backups", "cache", "jobs", "lexicon", "releases", "scans", "uploads")
# Locks, scratch folders, and what an operating system puts in any folder.
INCIDENTAL = re.compile(r"[\w-]+\.lock|\.(export|restore|upload)-.*|\.[a-z0-9_]{8}|\.DS_Store|lost\+found")
GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def prepare(folder: Path) -> str:
    """Create the folder and its secret key if need be, make the site private, and return the key."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        key = _secret_key(folder / KEY)
        if _is_mine(folder / KEY):  # or else root is looking after someone's site
            _make_site_private(folder)
        return key
    except OSError as error:
        if error.errno in NO_SPACE:
            raise ImproperlyConfigured(f"The disk that holds {folder} is full; free some space on it.") from error
        raise ImproperlyConfigured(
            f"Can't use {folder} as the data directory ({error.strerror}); set NOSOGRAPH_DATA_DIR to a folder of yours."
        ) from error


def holds_only_the_site(folder: Path) -> bool:
    """False for a home, or any other folder that serves a second purpose."""
    is_home = folder == Path("~").expanduser().resolve()
    if is_home or folder.stat().st_mode & stat.S_ISVTX:
        return False
    return all(path.name in FILES + FOLDERS or INCIDENTAL.fullmatch(path.name) for path in folder.iterdir())


def has_content(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


class PrivateDatabase(sqlite3.Connection):
    """Creates its file for the owner alone. SQLite gives the -wal and -shm files the same permissions."""

    def __init__(self, database: str | Path, **options: Any) -> None:
        with suppress(OSError):  # it exists, or SQLite will say what is wrong
            Path(database).touch(mode=0o600, exist_ok=False)
        super().__init__(database, **options)


def _secret_key(file: Path) -> str:
    if not has_content(file):
        with FileLock(file.with_suffix(".lock")):
            if not has_content(file):
                file.touch(mode=0o600)
                file.write_text(get_random_secret_key())
                durable.sync(file)
    return file.read_text().strip()


def _make_site_private(folder: Path) -> None:
    """A folder that others may depend on stays as it is, and the site's own parts in it are made private one by one."""
    if _others_have_access(folder) and holds_only_the_site(folder):
        _make_private(folder)
    if _others_have_access(folder) or not _is_mine(folder):
        for name in FOLDERS:
            with suppress(OSError):  # it exists, or the disk is full and nothing can be put in it
                (folder / name).mkdir(mode=0o700)
    for name in FILES + FOLDERS:
        _make_private(folder / name)


def _make_private(path: Path) -> None:
    with suppress(OSError):  # it is absent, or its disk has no permissions
        if not path.is_symlink() and _is_mine(path) and _others_have_access(path):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~GROUP_AND_OTHERS)


def _others_have_access(path: Path) -> bool:
    return bool(path.stat().st_mode & GROUP_AND_OTHERS)


def _is_mine(path: Path) -> bool:
    return path.stat().st_uid == os.geteuid()
