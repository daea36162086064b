"""The scans folder, where each PDF lies once, named by its hash."""

import hashlib
import io
import shutil
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from filelock import FileLock

from annotator.files import durable

UNFINISHED = "arriving"


def keep_scan(scan: Path | bytes) -> str:
    """Copy a PDF there, whole or not at all, and return what `Document.scan` holds. It replaces a damaged copy."""
    folder = settings.DATA_DIR / "scans"
    folder.mkdir(mode=0o700, exist_ok=True)
    name = scan_name(scan)
    kept, draft = folder / name, folder / UNFINISHED
    with _lock():
        if kept.exists() and scan_name(kept) == name:
            return name
        try:
            with _opened(scan) as source, draft.open("wb") as copy:
                with suppress(OSError):  # its disk has no permissions
                    draft.chmod(0o600)
                shutil.copyfileobj(source, copy)
            durable.replace(draft, kept)
        finally:
            draft.unlink(missing_ok=True)
    return name


def delete_scan(name: str) -> None:
    with _lock():
        (settings.DATA_DIR / "scans" / name).unlink(missing_ok=True)


def clear_unfinished_scan() -> None:
    draft = settings.DATA_DIR / "scans" / UNFINISHED
    if draft.exists():
        with suppress(OSError), _lock().acquire(timeout=0):  # an import that is copying holds the lock
            draft.unlink()


def scan_name(scan: Path | bytes) -> str:
    with _opened(scan) as source:
        return hashlib.file_digest(source, "sha256").hexdigest() + ".pdf"  # type: ignore[call-overload]


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "scans.lock")


def _opened(scan: Path | bytes) -> BinaryIO:
    return io.BytesIO(scan) if isinstance(scan, bytes) else scan.open("rb")
