"""The backup's format: a zip of an SQLite snapshot, the site's files, and a manifest with the checksum of each."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from django.utils import timezone

from annotator.site.backups.required_files import RequiredFile
from ontology.errors import InputError

FORMAT = 1
MANIFEST = "nosograph-backup.json"
DATABASE = "database.sqlite3"
# The rest of the data directory can be made again: caches, downloads, uploads under way, earlier backups.
BACKED_UP = ("secret_key", "releases", "scans", "lexicon")
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, NotImplementedError)


@dataclass(frozen=True, slots=True)
class Manifest:
    checksums: dict[str, str]
    lost: frozenset[str]  # what was missing or damaged already when the archive was made
    unpacked_bytes: int

    def contains(self, file: RequiredFile) -> bool:
        return (
            file.name in self.checksums
            and file.name not in self.lost
            and file.matches_checksum(self.checksums[file.name])
        )


def add_file(archive: zipfile.ZipFile, name: str, path: Path) -> str:
    """Return its checksum."""
    checksum = hashlib.sha256()
    with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
        while block := source.read(2**20):
            checksum.update(block)
            target.write(block)
    return checksum.hexdigest()


def write_manifest(archive: zipfile.ZipFile, checksums: dict[str, str], lost: list[RequiredFile]) -> None:
    manifest = {
        "format": FORMAT,
        "nosograph": version("nosograph"),
        "made": timezone.now().isoformat(),
        "sha256": checksums,
        "lost": [file.name for file in lost],
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))


@contextmanager
def open_archive(file: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    with _explaining_damage(file):
        archive = zipfile.ZipFile(file)
    with archive:
        with _explaining_damage(file):
            manifest = _read_manifest(archive)
        yield archive, manifest


def extract(archive: zipfile.ZipFile, manifest: Manifest, name: str, folder: Path) -> None:
    """Leaves no file unless it is as it was saved."""
    try:
        with _explaining_damage(archive.filename), Path(archive.extract(name, folder)).open("rb") as unpacked:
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


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(f"{archive.filename} was made by a later version of Nosograph; upgrade before you restore it.")
    checksums = {DATABASE: manifest["sha256"][DATABASE], **manifest["sha256"]}
    for name in checksums:
        parts = PurePosixPath(name).parts
        if ".." in parts or parts[0] not in (*BACKED_UP, DATABASE):
            raise InputError(f"{archive.filename} holds {name}, which no backup does.")
    size = sum(archive.getinfo(name).file_size for name in checksums)
    return Manifest(checksums, frozenset(manifest.get("lost", ())), size)


@contextmanager
def _explaining_damage(file: Path | str | None) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{file} is not a Nosograph backup, or is damaged or cut short.") from error
