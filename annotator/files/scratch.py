"""Temporary folders that do not outlive a killed process for long: the next process clears them."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

LOCK = "nosograph-scratch.lock"
FILES = "files"
RANDOM_PART = "[a-z0-9_]{8}"  # as `tempfile` names a folder


@contextmanager
def scratch_folder(parent: Path, prefix: str, known_files: Collection[str] = ()) -> Iterator[Path]:
    """An empty folder that only its owner can open, somewhere under `parent` and on the same disk.

    It is removed afterwards. Folders of this prefix that killed processes left in `parent` are cleared first.
    """
    clear_abandoned(parent, prefix, known_files)
    folder, lock = _locked_folder(parent, prefix)
    try:
        (folder / FILES).mkdir(mode=0o700)
        yield folder / FILES
    finally:
        _remove(folder, lock)


def clear_abandoned(parent: Path, prefix: str, known_files: Collection[str] = ()) -> None:
    """Remove the scratch folders of this prefix whose processes have ended.

    Version 0.1 put no lock in its folders. Such a folder is told from a user's own by its name, and by holding
    nothing but `known_files` or, if none are given, by being private.
    """
    for folder in parent.glob(f"{prefix}*"):
        if not re.fullmatch(re.escape(prefix) + RANDOM_PART, folder.name):
            continue
        with suppress(OSError):  # it has gone meanwhile, or is someone else's
            names = {path.name for path in folder.iterdir()}
            if LOCK in names:
                is_ours = True
            elif known_files:
                is_ours = names <= set(known_files)
            else:
                is_ours = folder.stat().st_mode & 0o777 == 0o700
            if is_ours:
                remove_if_abandoned(folder)


def remove_if_abandoned(folder: Path) -> None:
    """Remove a folder that is known to be scratch, unless a process is using it."""
    if folder.is_symlink() or not folder.is_dir():
        return
    if not (folder / LOCK).exists() and _has_open_files(folder):
        return
    with suppress(OSError):
        lock = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(lock)
        else:
            _remove(folder, lock)


def _locked_folder(parent: Path, prefix: str) -> tuple[Path, int]:
    """Until it is locked, a new folder looks abandoned and may be cleared; another is then made."""
    while True:
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        try:
            lock = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        except FileNotFoundError:
            continue
        with suppress(OSError):  # on a disk that has no locks, nobody can take the lock to clear it either
            fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / LOCK).exists():
            return folder, lock
        os.close(lock)


def _remove(folder: Path, lock: int) -> None:
    """The lock goes last, so that a removal which is cut short can be finished."""
    try:
        shutil.rmtree(folder / FILES, ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        os.close(lock)
    with suppress(OSError):  # a network disk keeps an open file, and so its folder
        folder.rmdir()


def _has_open_files(folder: Path) -> bool:
    if not any(folder.glob("*")):
        return False
    inside = f"{folder.resolve()}{os.sep}"
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if any(file.path.startswith(inside) for file in process.open_files()):
                return True
    return False
