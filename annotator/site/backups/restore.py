"""Restoring a site from an archive."""

import re
import shutil
from pathlib import Path

from django.conf import settings
from django.db import connection

from annotator.files.scratch import scratch_folder
from annotator.models import Corpus, Job, User
from annotator.progress import Progress
from annotator.site.backups import repair, snapshots
from annotator.site.backups.archive import DATABASE, extract, open_archive
from annotator.site.backups.backup import back_up_before
from annotator.site.backups.required_files import RequiredFile, describe, required_files
from annotator.site.database import has_tables, is_damaged, move_damaged_database, site_is_damaged
from ontology.errors import InputError


def restore(file: Path, overwrite: bool, progress: Progress, incomplete: bool = False) -> list[RequiredFile]:
    """Nothing of the site changes until the whole archive has been checked.

    One that lacks files which the site lacks too is refused, unless it may be `incomplete`. Those are then returned.
    """
    was_damaged = site_is_damaged(thorough=True)
    if was_damaged and not overwrite:
        raise InputError(f"The database in {settings.DATA_DIR} is damaged; add --force to set it aside and restore.")
    in_use = was_damaged or (has_tables() and (User.objects.exists() or Corpus.with_removed.exists()))
    if in_use and not overwrite:
        raise InputError(f"The site in {settings.DATA_DIR} holds data; add --force to replace it.")

    with scratch_folder(settings.DATA_DIR, ".restore-") as scratch:
        names, lacking = _unpack(file, scratch, progress)
        kept = {each.name for each in lacking if each.is_whole_in(settings.DATA_DIR)}
        lost = [each for each in lacking if each.name not in kept]
        if lost and not incomplete:
            raise InputError(
                f"{file} lacks a whole copy of {describe(lost)}, so nothing was restored; "
                "use another backup, or add --incomplete to restore all that this one has."
            )
        if was_damaged:
            progress.say(f"The damaged database is kept in {move_damaged_database()}.")
        elif in_use:
            back_up_before("restore", progress)
        for name in names - kept - {DATABASE}:
            repair.move_into_site(name, scratch)
        snapshots.load_snapshot(scratch / DATABASE)

    for stale in (settings.DATA_DIR / "lexicon").glob("*"):
        if in_use and stale.is_file() and f"lexicon/{stale.name}" not in names:
            stale.unlink()
    _cancel_jobs()
    return repair.repair_files(lost, progress)


def restore_files(file: Path, progress: Progress) -> tuple[int, list[RequiredFile]]:
    """Put back only the scans and releases that the site has lost. Return how many were, and those that were not."""
    if not has_tables():
        raise InputError(f"There is no site in {settings.DATA_DIR} to mend; leave out --files-only.")
    required = required_files(connection)
    lost = []
    for done, each in enumerate(required, 1):
        progress.show("Checking", done, len(required))
        if not each.is_whole_in(settings.DATA_DIR):
            lost.append(each)
    missing = repair.repair_from_archive(lost, file)
    return len(lost) - len(missing), missing


def _unpack(file: Path, scratch: Path, progress: Progress) -> tuple[set[str], list[RequiredFile]]:
    """The names of its files, and what its database names that it has no whole copy of."""
    with open_archive(file) as (archive, manifest):
        # The database is there twice for a moment: unpacked, and in its place.
        if manifest.unpacked_bytes + archive.getinfo(DATABASE).file_size > shutil.disk_usage(scratch).free:
            raise InputError(f"There is not enough free space in {settings.DATA_DIR} to unpack {file}; free some.")
        for done, name in enumerate(manifest.checksums, 1):
            progress.show("Checking", done, len(manifest.checksums))
            extract(archive, manifest, name, scratch)
    if not (scratch / DATABASE).stat().st_size or is_damaged(scratch / DATABASE):
        raise InputError(f"The database in {file} is damaged, so nothing was restored; use an earlier backup.")
    snapshots.migrate_snapshot(scratch / DATABASE)
    with snapshots.connect(scratch / DATABASE) as database:
        required = required_files(database)
    lacking = [each for each in required if not (manifest.contains(each) and each.is_in(scratch))]
    return set(manifest.checksums), lacking


def _cancel_jobs() -> None:
    for path in (settings.DATA_DIR / "jobs").glob("*"):
        if re.fullmatch(r"[0-9]+", path.name):
            shutil.rmtree(path, ignore_errors=True)
    Job.objects.unfinished().update(status=Job.Status.CANCELLED, summary="The site was restored; start it again.")
