"""Reading an archive: a zip of an SQLite snapshot, the site's files, and a manifest with the checksum of each."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from annotator.site.backups.named_files import NamedFile
from ontology.errors import InputError

FORMAT = 1
MANIFEST = "nosograph-backup.json"
DATABASE = "database.sqlite3"
# The rest of the data directory can be made again: caches, downloads, uploads under way, earlier backups.
KEPT = ("secret_key", "releases", "scans", "lexicon")
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, NotImplementedError)


@dataclass(frozen=True, slots=True)
class Manifest:
    checksums: dict[str, str]
    lost: frozenset[str]  # what was missing or damaged already when the archive was made
    unpacked_bytes: int

    def holds(self, file: NamedFile) -> bool:
        return file.name in self.checksums and file.name not in self.lost and file.may_have(self.checksums[file.name])


@contextmanager
def opened(file: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    with _reading(file):
        archive = zipfile.ZipFile(file)
    with archive:
        with _reading(file):
            manifest = _manifest(archive)
        yield archive, manifest


def extract(archive: zipfile.ZipFile, manifest: Manifest, name: str, folder: Path) -> None:
    """Leaves no file unless it is as it was saved."""
    try:
        with _reading(archive.filename), Path(archive.extract(name, folder)).open("rb") as unpacked:
            if hashlib.file_digest(unpacked, "sha256").hexdigest() != manifest.checksums[name]:
                raise InputError(f"{archive.filename} is damaged: {name} is not as it was saved.")
    except InputError:
        (folder / name).unlink(missing_ok=True)
        raise


def is_backup(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    facts = json.loads(archive.read(MANIFEST))
    if facts["format"] > FORMAT:
        raise InputError(f"{archive.filename} was made by a later version of Nosograph; upgrade before you restore it.")
    checksums = {DATABASE: facts["sha256"][DATABASE], **facts["sha256"]}
    for name in checksums:
        parts = PurePosixPath(name).parts
        if ".." in parts or parts[0] not in (*KEPT, DATABASE):
            raise InputError(f"{archive.filename} holds {name}, which no backup does.")
    size = sum(archive.getinfo(name).file_size for name in checksums)
    return Manifest(checksums, frozenset(facts.get("lost", ())), size)


@contextmanager
def _reading(file: Path | str | None) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{file} is not a Nosograph backup, or is damaged or cut short.") from error
