"""Making an archive the site."""

import re
import shutil
from pathlib import Path

from django.conf import settings
from django.db import connection

from annotator.files.scratch import scratch_folder
from annotator.models import Corpus, Job, User
from annotator.progress import Progress
from annotator.site.backups import damage, databases, mending
from annotator.site.backups.archive import back_up_beside, has_tables
from annotator.site.backups.named_files import NamedFile, describe, named_files
from annotator.site.backups.reading import DATABASE, extract, opened
from ontology.errors import InputError


def restore(file: Path, overwrite: bool, progress: Progress, incomplete: bool = False) -> list[NamedFile]:
    """Nothing of the site changes until the whole archive has been checked.

    One that lacks files which the site lacks too is refused, unless it may be `incomplete`. Those are then returned.
    """
    is_damaged = damage.site_is_damaged(thorough=True)
    if is_damaged and not overwrite:
        raise InputError(f"The database in {settings.DATA_DIR} is damaged; add --force to set it aside and restore.")
    in_use = is_damaged or (has_tables() and (User.objects.exists() or Corpus.objects.exists()))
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
        if is_damaged:
            progress.say(f"The damaged database is kept in {damage.set_site_aside()}.")
        elif in_use:
            back_up_beside("restore", progress)
        for name in names - kept - {DATABASE}:
            mending.put_in_place(name, scratch)
        databases.replace_with(scratch / DATABASE)

    for stale in (settings.DATA_DIR / "lexicon").glob("*"):
        if in_use and stale.is_file() and f"lexicon/{stale.name}" not in names:
            stale.unlink()
    _forget_jobs()
    return mending.mend(lost, progress)


def restore_files(file: Path, progress: Progress) -> tuple[int, list[NamedFile]]:
    """Put back only the scans and releases that the site has lost. Return how many were, and those that were not."""
    if not has_tables():
        raise InputError(f"There is no site in {settings.DATA_DIR} to mend; leave out --files-only.")
    named, lost = named_files(connection), []
    for done, each in enumerate(named, 1):
        progress.show("Checking", done, len(named))
        if not each.is_whole_in(settings.DATA_DIR):
            lost.append(each)
    left = mending.mend_from_archive(lost, file)
    return len(lost) - len(left), left


def _unpack(file: Path, scratch: Path, progress: Progress) -> tuple[set[str], list[NamedFile]]:
    """The names of its files, and what its database names that it has no whole copy of."""
    with opened(file) as (archive, manifest):
        # The database is there twice for a moment: unpacked, and in its place.
        if manifest.unpacked_bytes + archive.getinfo(DATABASE).file_size > shutil.disk_usage(scratch).free:
            raise InputError(f"There is not enough free space in {settings.DATA_DIR} to unpack {file}; free some.")
        for done, name in enumerate(manifest.checksums, 1):
            progress.show("Checking", done, len(manifest.checksums))
            extract(archive, manifest, name, scratch)
    if not (scratch / DATABASE).stat().st_size or damage.is_damaged(scratch / DATABASE):
        raise InputError(f"The database in {file} is damaged, so nothing was restored; use an earlier backup.")
    databases.bring_up_to_date(scratch / DATABASE)
    with databases.attached(scratch / DATABASE) as database:
        named = named_files(database)
    return set(manifest.checksums), [each for each in named if not (manifest.holds(each) and each.is_in(scratch))]


def _forget_jobs() -> None:
    for path in (settings.DATA_DIR / "jobs").glob("*"):
        if re.fullmatch(r"[0-9]+", path.name):
            shutil.rmtree(path, ignore_errors=True)
    Job.objects.unfinished().update(status=Job.Status.CANCELLED, summary="The site was restored; start it again.")
