"""Putting back scans and releases that a site has lost, without touching its database."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from annotator.files import durable
from annotator.files.scratch import scratch_folder
from annotator.progress import Progress
from annotator.site.backups.named_files import NamedFile, describe
from annotator.site.backups.reading import extract, opened
from ontology.errors import InputError
from ontology.release import build_release


def mend(lost: list[NamedFile], progress: Progress, ontology: str | None = None) -> list[NamedFile]:
    """From whatever is at hand: the site's own backups, and the ontology files that it knows. Return what is left."""
    left = lost
    for archive in sorted((settings.DATA_DIR / "backups").glob("*.zip"), reverse=True):
        if left:
            with suppress(InputError):  # another may be sound
                left = mend_from_archive(left, archive)
    if ontology:
        left = _mend_from_ontology(left, ontology)
    left = _mend_from_ontology(left, str(settings.FIXTURES / "starter.obo"))
    # The default is a download, which is not worth making at every start for an earlier release.
    if not ontology and any(file.is_active_release for file in left):
        with suppress(InputError):
            left = _mend_from_ontology(left, settings.DEFAULT_ONTOLOGY)
    if mended := _without(lost, left):
        progress.say(f"Put back {describe(mended)}.")
    return left


def mend_from_archive(lost: list[NamedFile], file: Path) -> list[NamedFile]:
    with opened(file) as (archive, manifest), scratch_folder(settings.DATA_DIR, ".restore-") as scratch:
        for each in lost:
            if manifest.holds(each):
                with suppress(InputError):  # the rest of a damaged archive is still of use
                    extract(archive, manifest, each.name, scratch)
        return _take(lost, scratch)


def put_in_place(name: str, folder: Path) -> None:
    """Move a file to the same place in the data directory."""
    target = settings.DATA_DIR / name
    for parent in reversed(Path(name).parents):
        (settings.DATA_DIR / parent).mkdir(mode=0o700, exist_ok=True)
    (folder / name).chmod(0o600)
    durable.replace(folder / name, target)


def how_to_mend(lost: list[NamedFile]) -> str:
    cure = f"put back what is lost from a backup with `{settings.PROGRAM} restore ARCHIVE --files-only`"
    if any(file.is_active_release for file in lost):
        cure += (
            f", or load that release's file, or another to take its place, with `{settings.PROGRAM} setup --ontology "
            "FILE`"
        )
    return f"The site lacks a whole copy of {describe(lost)}; {cure}."


def _mend_from_ontology(lost: list[NamedFile], source: str) -> list[NamedFile]:
    """Only the very file that a release was parsed from will do."""
    if not any(file.is_release for file in lost):
        return lost
    with scratch_folder(settings.DATA_DIR, ".restore-") as scratch:
        build_release(source, scratch / "releases")
        return _take(lost, scratch)


def _take(lost: list[NamedFile], folder: Path) -> list[NamedFile]:
    found = [file for file in lost if file.is_whole_in(folder)]
    for file in found:
        put_in_place(file.name, folder)
    return _without(lost, found)


def _without(files: list[NamedFile], others: Iterable[NamedFile]) -> list[NamedFile]:
    unwanted = set(others)
    return [file for file in files if file not in unwanted]
