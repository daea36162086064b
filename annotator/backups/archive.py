"""The archive: a zip of an SQLite snapshot, the site's files, and a manifest with the checksum of each."""

import hashlib
import json
import shutil
import tempfile
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import connection
from django.utils import timezone

from annotator.backups import databases
from annotator.models import Corpus, Job, User
from annotator.progress import Progress
from ontology.errors import InputError

FORMAT = 1
MANIFEST = "nosograph-backup.json"
DATABASE = "database.sqlite3"
# The rest of the data directory can be made again: caches, downloads, uploads under way, earlier backups.
KEPT = ("secret_key", "releases", "scans", "lexicon")


def back_up(file: Path, progress: Progress) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file} is not a place for a file; name a file in a folder that exists.")
    if file.exists() and not _is_backup(file):
        raise InputError(f"{file} exists and is not a backup; choose another name.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
        snapshot, draft = Path(scratch) / DATABASE, Path(scratch) / "draft.zip"
        databases.snapshot(snapshot)
        # Listed after the snapshot: a file is in place before any row names it, and never changes.
        files = {DATABASE: snapshot} | {path.relative_to(settings.DATA_DIR).as_posix(): path for path in _site_files()}
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            checksums = {}
            for done, (name, path) in enumerate(files.items(), 1):
                checksums[name] = _add(archive, name, path)
                progress.show("Archiving", done, len(files))
            facts = {"format": FORMAT, "nosograph": version("nosograph"), "made": timezone.now().isoformat()}
            archive.writestr(MANIFEST, json.dumps({**facts, "sha256": checksums}, indent=1))
        draft.replace(file)


def back_up_beside(reason: str, progress: Progress) -> None:
    """A backup in the data directory, before something that can't be taken back."""
    file = settings.DATA_DIR / "backups" / f"before-{reason}-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    file.parent.mkdir(exist_ok=True)
    back_up(file, progress)
    progress.say(f"The site as it was is kept in {file}.")


def restore(file: Path, overwrite: bool, progress: Progress) -> None:
    """Nothing of the site changes until the whole archive has been checked."""
    in_use = has_tables() and (User.objects.exists() or Corpus.objects.exists())
    if in_use and not overwrite:
        raise InputError(f"The site in {settings.DATA_DIR} holds data; add --force to replace it.")
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix=".restore-") as folder:
        scratch = Path(folder)
        names = _unpack(file, scratch, progress)
        databases.bring_up_to_date(scratch / DATABASE)
        if in_use:
            back_up_beside("restore", progress)
        for name in names - {DATABASE}:
            (settings.DATA_DIR / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).chmod(0o600)
            (scratch / name).replace(settings.DATA_DIR / name)
        databases.replace_with(scratch / DATABASE)
    for stale in (settings.DATA_DIR / "lexicon").glob("*"):
        if in_use and stale.is_file() and f"lexicon/{stale.name}" not in names:
            stale.unlink()
    shutil.rmtree(settings.DATA_DIR / "jobs", ignore_errors=True)
    Job.objects.unfinished().update(status=Job.Status.CANCELLED, summary="The site was restored; start it again.")


def has_tables() -> bool:
    return Corpus._meta.db_table in connection.introspection.table_names()


def _site_files() -> list[Path]:
    found = [path for name in KEPT for path in (settings.DATA_DIR / name, *(settings.DATA_DIR / name).rglob("*"))]
    return sorted(path for path in found if not _is_transient(path.relative_to(settings.DATA_DIR)) and path.is_file())


def _is_transient(name: Path) -> bool:
    return name.suffix == ".lock" or any(p.startswith(".") or p == "parts" or ".draft" in p for p in name.parts)


def _add(archive: zipfile.ZipFile, name: str, path: Path) -> str:
    checksum = hashlib.sha256()
    with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
        while block := source.read(2**20):
            checksum.update(block)
            target.write(block)
    return checksum.hexdigest()


def _is_backup(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return not file.stat().st_size


def _unpack(file: Path, scratch: Path, progress: Progress) -> set[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(f"{file} was made by a later version of Nosograph; upgrade before you restore it.")
            checksums = {DATABASE: manifest["sha256"][DATABASE], **manifest["sha256"]}
            if sum(archive.getinfo(name).file_size for name in checksums) > shutil.disk_usage(scratch).free:
                raise InputError(f"There is not enough free space in {settings.DATA_DIR} to unpack {file}.")
            for done, (name, expected) in enumerate(checksums.items(), 1):
                progress.show("Checking", done, len(checksums))
                parts = PurePosixPath(name).parts
                if ".." in parts or parts[0] not in (*KEPT, DATABASE):
                    raise InputError(f"{file} holds {name}, which no backup does.")
                with Path(archive.extract(name, scratch)).open("rb") as unpacked:
                    if hashlib.file_digest(unpacked, "sha256").hexdigest() != expected:
                        raise InputError(f"{file} is damaged: {name} is not as it was saved.")
            return set(checksums)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not a Nosograph backup, or is damaged or cut short.") from error
