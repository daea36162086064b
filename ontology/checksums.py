"""Checksums of values, files and folders. A name or a path says nothing of what a model holds today."""

import hashlib
from functools import lru_cache
from pathlib import Path

DIGITS = 16  # hexadecimal


def files_in(folder: Path, pattern: str = "*") -> list[Path]:
    """Without hidden files, and those that Python and editors leave behind."""

    def is_content(path: Path) -> bool:
        parts = path.relative_to(folder).parts
        return path.is_file() and not any(part.startswith((".", "__pycache__")) or part.endswith("~") for part in parts)

    return sorted(filter(is_content, folder.rglob(pattern)))


def folder_checksum(folder: Path, pattern: str = "*") -> str:
    """Of the files' names and contents, so it is the same for a copy anywhere."""
    files = files_in(folder, pattern)
    return checksum([(path.relative_to(folder).as_posix(), _file_checksum(path)) for path in files])


def checksum(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:DIGITS]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _file_checksum(path: Path) -> str:
    status = path.stat()
    return _cached_checksum(path.resolve(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=1024)
def _cached_checksum(path: Path, size_and_times: tuple[int, ...]) -> str:
    """The second argument only makes a changed file miss the cache."""
    return file_sha256(path)
