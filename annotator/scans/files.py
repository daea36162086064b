"""The scans folder, where each PDF lies once, named by its hash."""

import hashlib
import io
import os
import shutil
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from filelock import FileLock


def keep_scan(scan: Path | bytes) -> str:
    """Copy a PDF there, whole or not at all, and return what `Document.scan` holds."""
    folder = settings.DATA_DIR / "scans"
    folder.mkdir(exist_ok=True)
    name = scan_name(scan)
    with FileLock(settings.DATA_DIR / "scans.lock"):
        if not (folder / name).exists():
            with _opened(scan) as source, (folder / "arriving").open("wb") as copy:
                shutil.copyfileobj(source, copy)
                copy.flush()
                os.fsync(copy.fileno())
            (folder / "arriving").replace(folder / name)
    return name


def scan_name(scan: Path | bytes) -> str:
    with _opened(scan) as source:
        return hashlib.file_digest(source, "sha256").hexdigest() + ".pdf"  # type: ignore[call-overload]


def _opened(scan: Path | bytes) -> BinaryIO:
    return io.BytesIO(scan) if isinstance(scan, bytes) else scan.open("rb")
