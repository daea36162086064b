"""Backing up a site. The new archive is whole, or the last one stays."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from annotator.corpora.scans.files import UNFINISHED
from annotator.faults import DamagedDatabase, DiskFull, find_fault
from annotator.files import durable
from annotator.files.data_directory import LIST_OF_BACKUPS, has_content
from annotator.files.scratch import scratch_folder
from annotator.progress import Progress
from annotator.site.backups import snapshots
from annotator.site.backups.archive import (
    BACKED_UP,
    DATABASE,
    add_file,
    extract,
    is_backup,
    open_archive,
    write_manifest,
)
from annotator.site.backups.required_files import RequiredFile, describe, has_user_data, required_files
from annotator.site.cleanup import BACKUP_DRAFTS, BACKUP_PREFIX
from annotator.site.database import is_damaged
from ontology.errors import InputError


def back_up(file: Path, progress: Progress, incomplete: bool = False) -> list[RequiredFile]:
    """The file appears whole or not at all, and only its owner can read it.

    A site that has lost files is refused, unless the archive may be `incomplete`; those files are then returned.
    """
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file} is not a place for a file; name a file in a folder that exists.")
    if file.exists() and (not file.is_file() or (file.stat().st_size and not is_backup(file))):
        raise InputError(f"{file} exists and is not a backup; choose another name.")
    try:
        with scratch_folder(file.parent, BACKUP_PREFIX, BACKUP_DRAFTS) as scratch:
            return _write(file, scratch, progress, incomplete)
    except Exception as error:
        if isinstance(find_fault(error), DiskFull) and file.parent.stat().st_dev != settings.DATA_DIR.stat().st_dev:
            raise DiskFull(f"The disk that holds {file.parent}") from error
        raise


def back_up_before(reason: str, progress: Progress) -> None:
    """A backup in the data directory, before something that can't be taken back. It keeps whatever the site has."""
    file = settings.DATA_DIR / "backups" / f"before-{reason}-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    file.parent.mkdir(mode=0o700, exist_ok=True)
    lost = back_up(file, progress, incomplete=True)
    progress.say(f"The site as it was is kept in {file}." + (f" It lacked {describe(lost)}." if lost else ""))


def remember_backup(file: Path) -> None:
    """Note where a backup was written or restored from, so that a purge can look into it."""
    with suppress(OSError):  # the backup is no worse for that
        if file.resolve() not in known_backups():
            _list_of_backups().touch(mode=0o600)
            with _list_of_backups().open("a", encoding="utf-8") as listing:
                listing.write(json.dumps(str(file.resolve())) + "\n")


def known_backups() -> list[Path]:
    """Those in the data directory, with the folders of damaged databases, and those that were written elsewhere."""
    listing = _list_of_backups()
    lines = listing.read_text("utf-8").splitlines() if listing.exists() else []
    elsewhere = [Path(json.loads(line)) for line in lines if line.endswith('"')]
    folder = settings.DATA_DIR / "backups"
    return sorted({*folder.glob("*.zip"), *folder.glob("damaged-*"), *elsewhere})


def _list_of_backups() -> Path:
    return settings.DATA_DIR / LIST_OF_BACKUPS


def _write(file: Path, scratch: Path, progress: Progress, incomplete: bool) -> list[RequiredFile]:
    snapshot, draft = scratch / DATABASE, scratch / "draft.zip"
    snapshots.write_snapshot(snapshot)
    if is_damaged(snapshot):
        raise DamagedDatabase
    with snapshots.connect(snapshot) as database:
        required = required_files(database)
        is_empty = not has_user_data(database)
    if is_empty and _archive_has_user_data(file, scratch / "earlier"):
        raise InputError(f"This site is empty, and {file} holds one that is not; restore it, or choose another name.")
    # Listed after the snapshot: a file is in place before any row names it, and never changes.
    present = {each for each in required if each.is_in(settings.DATA_DIR)}
    _refuse_if_lost([each for each in required if each not in present], file, incomplete)
    names = sorted({*_site_files(), *(each.name for each in present)})
    files = {DATABASE: snapshot} | {name: settings.DATA_DIR / name for name in names}

    draft.touch(mode=0o600)
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        checksums = {}
        for done, (name, path) in enumerate(files.items(), 1):
            checksums[name] = add_file(archive, name, path)
            progress.show("Archiving", done, len(files))
        lost = [each for each in required if each not in present or not each.matches_checksum(checksums[each.name])]
        _refuse_if_lost(lost, file, incomplete)
        write_manifest(archive, checksums, lost)
    durable.replace(draft, file)
    return lost


def _refuse_if_lost(lost: list[RequiredFile], file: Path, incomplete: bool) -> None:
    if not lost:
        return
    held = []
    if has_content(file):
        with open_archive(file) as (_, earlier):
            held = [each for each in lost if earlier.contains(each)]
    if held:
        raise InputError(
            f"The site lacks a whole copy of {describe(held)}, so {file}, which has one, stays as it was; "
            f"run `{settings.PROGRAM} restore {file} --files-only` to put back what is lost, then back up again."
        )
    if not incomplete:
        raise InputError(
            f"The site lacks a whole copy of {describe(lost)}, so nothing was written; put back what is lost with "
            f"`{settings.PROGRAM} restore ARCHIVE --files-only` or, if no backup has it, add --incomplete."
        )


def _archive_has_user_data(file: Path, folder: Path) -> bool:
    """`setup` makes a new site where one was deleted, and the next night's backup must not be the end of the old."""
    if not has_content(file):
        return False
    with open_archive(file) as (archive, manifest):
        extract(archive, manifest, DATABASE, folder)
    if is_damaged(folder / DATABASE):
        return True
    with snapshots.connect(folder / DATABASE) as database:
        return has_user_data(database)


def _site_files() -> list[str]:
    roots = [settings.DATA_DIR / name for name in BACKED_UP]
    found = [path for root in roots for path in (root, *root.rglob("*"))]
    names = [path.relative_to(settings.DATA_DIR) for path in found if path.is_file()]
    return [name.as_posix() for name in names if not _is_transient(name)]


def _is_transient(name: Path) -> bool:
    if name.suffix == ".lock" or name == Path("scans", UNFINISHED):
        return True
    return any(part.startswith(".") or part == "parts" or ".draft" in part for part in name.parts)
