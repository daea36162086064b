"""Putting an export in place: whole or not at all, and never at the cost of a file that no export wrote."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import connection

from annotator.exchange.export.earlier_exports import is_export
from annotator.files import durable
from annotator.files.data_directory import FOLDERS
from annotator.files.scratch import scratch_folder
from annotator.models import ExportedFile
from ontology.errors import InputError

# What `sha256sum --check` reads. It also tells a later export which files it may replace.
MANIFEST = ".nosograph.sha256"
CARD = "README.md"
# Paths within the data directory. A Mac takes "Scans" for "scans".
KEPT_BY_THE_SITE = re.compile(
    rf"({'|'.join(FOLDERS)})(/.*)?|nosograph\.sqlite3[^/]*|secret_key|backups\.jsonl|[^/]*\.lock", re.I
)
OPEN_TO_EXPORTS = re.compile(r"jobs/\d+/.+|lexicon/[^/]+\.tsv")

ManifestEntries = set[tuple[str, str]]  # path within the folder, and checksum


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A place to write, which takes the place of `path` if all goes well. Only an earlier export is replaced."""
    _check_place(path)
    before = _file_state(path)
    _check_replaceable(path)
    with _draft_folder(path.parent) as drafts:
        draft = drafts / path.name
        yield draft
        durable.sync(draft)  # the slow step, which must not come between the last check and the move
        record = ExportedFile(path_digest=_path_digest(path), sha256=_checksum(draft))
        if _file_state(path) != before:
            _check_replaceable(path)
        ExportedFile.objects.bulk_create([record], ignore_conflicts=True)
        durable.replace(draft, path)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """An empty folder, whose files take the place of the last export's in `folder` if all goes well."""
    _check_place(folder)
    with _draft_folder(folder) as drafts:
        yield drafts
        files = [path for path in drafts.rglob("*") if path.is_file()]
        new = {(path.relative_to(drafts).as_posix(), _checksum(path)) for path in files}
        for path in files:
            durable.sync(path)
        earlier = _read_manifest(folder)
        known = earlier | new
        for name, _ in new:
            _check_own(folder, name, known)
        _write_manifest(folder, drafts, known)
        # The card names the data, so it comes last: until then the earlier export still opens.
        for name, _ in sorted(new, key=lambda entry: entry[0] == CARD):
            (folder / name).parent.mkdir(exist_ok=True)
            durable.replace(drafts / name, folder / name)
        for name in {name for name, _ in earlier} - {name for name, _ in new}:
            if _is_unchanged(folder, name, earlier):
                (folder / name).unlink()
                with suppress(OSError):  # it still holds something
                    (folder / name).parent.rmdir()
        _write_manifest(folder, drafts, new)


def own_files(folder: Path) -> list[str]:
    """Those that the last export wrote."""
    return sorted({name for name, _ in _read_manifest(folder)})


def _check_place(path: Path) -> None:
    """The site's own names are refused though nothing has them yet: SQLite would take a new file for its journal."""
    place = Path(os.path.realpath(path))
    database = os.path.realpath(connection.settings_dict["NAME"])
    is_database = connection.vendor == "sqlite" and re.sub("-(wal|shm|journal)$", "", str(place)) == database
    inside = place.relative_to(settings.DATA_DIR).as_posix() if place.is_relative_to(settings.DATA_DIR) else ""
    if is_database or (KEPT_BY_THE_SITE.fullmatch(inside) and not OPEN_TO_EXPORTS.fullmatch(inside)):
        raise InputError(f"{path} is where the site keeps its own files; export somewhere else.")


def _file_state(path: Path) -> tuple[int, int, int] | None:
    """It changes when the file does."""
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    return status.st_ino, status.st_size, status.st_ctime_ns


def _check_replaceable(path: Path) -> None:
    """An empty file, such as `mktemp` makes, has nothing to lose."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is not an ordinary file; name a file to write.")
    if not path.exists() or not path.stat().st_size:
        return
    if ExportedFile.objects.filter(path_digest=_path_digest(path)).exists():  # then an edit can be told
        is_ours = ExportedFile.objects.filter(sha256=_checksum(path)).exists()
    else:
        is_ours = is_export(path)
    if not is_ours:
        raise _not_ours(path)


def _path_digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _check_own(folder: Path, name: str, known: ManifestEntries) -> None:
    path = folder / name
    if os.path.lexists(path.parent) and not path.parent.is_dir():
        raise _not_ours(path.parent)
    if os.path.lexists(path) and not _is_unchanged(folder, name, known):
        raise _not_ours(path)


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path} is not from an export, or was changed since; move it, or export somewhere else.")


@contextmanager
def _draft_folder(folder: Path) -> Iterator[Path]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, where a folder is needed.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with scratch_folder(folder, ".unfinished-") as drafts:
            yield drafts
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _read_manifest(folder: Path) -> ManifestEntries:
    path = folder / MANIFEST
    lines = path.read_text("utf-8", "replace").split("\n") if path.is_file() else []
    entries = {(name, checksum) for checksum, _, name in (line.partition("  ") for line in lines) if name}
    return {entry for entry in entries if not {"..", "/"} & set(PurePosixPath(entry[0]).parts)}


def _write_manifest(folder: Path, drafts: Path, entries: ManifestEntries) -> None:
    (drafts / MANIFEST).write_text("".join(f"{checksum}  {name}\n" for name, checksum in sorted(entries)), "utf-8")
    durable.replace(drafts / MANIFEST, folder / MANIFEST)


def _is_unchanged(folder: Path, name: str, entries: ManifestEntries) -> bool:
    path = folder / name
    return path.is_file() and not path.is_symlink() and (name, _checksum(path)) in entries


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
