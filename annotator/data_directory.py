"""The folder that holds all of a site's state, and the secret key in it."""

from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management.utils import get_random_secret_key
from filelock import FileLock


def prepare(folder: Path) -> str:
    """Create the folder and its secret key if need be, and return the key."""
    key = folder / "secret_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "secret_key.lock"):
            if not key.exists() or not key.stat().st_size:
                key.touch(mode=0o600)
                key.write_text(get_random_secret_key())
            return key.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Can't use {folder} as the data directory ({error.strerror}); set NOSOGRAPH_DATA_DIR to a folder of yours."
        ) from error
