"""Putting files in place so that they outlive a power cut."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path


def replace(draft: Path, target: Path) -> None:
    """Whenever the power fails, `target` is what it was or the whole of `draft`."""
    sync(draft)
    draft.replace(target)
    with suppress(OSError):  # some file systems can't do this for a folder
        sync(target.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        # On macOS, fsync leaves the data in the drive's own cache.
        if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
            with suppress(OSError):  # network disks refuse it
                fcntl.fcntl(descriptor, full_sync)
    finally:
        os.close(descriptor)
