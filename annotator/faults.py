"""What can go wrong with a whole site and what to do then, in the same words for pages, the API, jobs and commands.

The sentences name no path, since `/health` tells them to anyone.
"""

import errno
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError

NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
MIN_FREE_BYTES = 2**20  # room for a few saves
# In the words of SQLite and PostgreSQL.
NO_SPACE_MESSAGES = ("database or disk is full", "No space left on device")
DAMAGE_MESSAGES = (
    "database disk image is malformed",
    "malformed database schema",
    "file is not a database",
    "unsupported file format",
)


class SiteFault(OperationalError):
    """Nothing was wrong with what was asked, and it can be asked again once the site is repaired.

    So it is no `InputError`, and is passed on wherever a database that is away would be.
    """

    status: str  # what `/health` calls it


class DiskFull(SiteFault):
    status = "disk full"

    def __init__(self, disk: str = "The disk that holds the site's data directory") -> None:
        super().__init__(f"{disk} is full; free some space on it, then try again.")


class DamagedDatabase(SiteFault):
    status = "damaged database"

    def __init__(self) -> None:
        super().__init__(
            "The site's database is damaged; with the server stopped, run "
            f"`{settings.PROGRAM} restore ARCHIVE --force` on your latest backup, which sets the damaged file aside."
        )


class DatabaseUnavailable(SiteFault):
    status = "no database"

    def __init__(self) -> None:
        super().__init__(
            "The database is busy or can't be used; try again in a moment, and if it goes on, see the server's log."
        )


class MissingRelease(SiteFault):
    status = "no ontology"

    def __init__(self, name: str) -> None:
        super().__init__(
            f"The site's ontology release, {name}, is missing from releases/ in the data directory, or is damaged; "
            f"run `{settings.PROGRAM} setup` to put it back."
        )


def find_fault(error: BaseException | None) -> SiteFault | None:
    """None if it is a mistake of the user's, or of this program's."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, SiteFault):
            return cause
        if isinstance(cause, OSError) and cause.errno in NO_SPACE:
            return _full_disk(cause.filename)
        if _database_reports(cause, NO_SPACE_MESSAGES):
            return _full_disk(None)
        if _database_reports(cause, DAMAGE_MESSAGES):
            return DamagedDatabase()
    if any(isinstance(cause, OperationalError | InterfaceError) for cause in causes):
        # With no room for its -shm file, SQLite speaks only of an I/O error.
        return DiskFull() if is_disk_full(settings.DATA_DIR) else DatabaseUnavailable()
    return None


def terminal_message(fault: SiteFault, error: BaseException) -> str:
    """In a terminal the database's own words are no secret, and there is no log to look in."""
    if isinstance(fault, DatabaseUnavailable):
        return "The database can't be used: " + str(error).partition("\n")[0]
    return str(fault)


def is_disk_full(folder: Path) -> bool:
    """It tries a small write too, which meets a quota that the count of free bytes does not show."""
    try:
        if shutil.disk_usage(folder).free < MIN_FREE_BYTES:
            return True
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        return error.errno in NO_SPACE
    return False


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that led to it: cleaning up after a failed write often fails in its own way."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _database_reports(error: BaseException, messages: tuple[str, ...]) -> bool:
    """Only a database is believed, since other errors may quote a user's text."""
    is_from_database = isinstance(error, sqlite3.Error | DatabaseError) and not isinstance(error, IntegrityError)
    return is_from_database and any(message in str(error) for message in messages)


def _full_disk(file: object) -> DiskFull:
    """A failed write seldom names its file, and may have been an export's or a temporary one."""
    is_site_file = isinstance(file, str | Path) and Path(file).is_relative_to(settings.DATA_DIR)
    if is_site_file or is_disk_full(settings.DATA_DIR):
        return DiskFull()
    if is_disk_full(Path(tempfile.gettempdir())):
        return DiskFull("The disk that holds temporary files")
    return DiskFull("The disk that was being written to")
