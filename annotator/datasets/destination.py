"""Putting an export in place: whole or not at all, and never at the cost of a file that no export wrote."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from ontology.errors import InputError

# What `sha256sum --check` reads. It also tells a later export which files it may replace.
MANIFEST = ".nosograph.sha256"
CARD = "README.md"

Entries = set[tuple[str, str]]  # path within the folder, and checksum


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A place to write, which takes the place of `path` if all goes well."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file; name a file to write.")
    with _workshop(path.parent) as workshop:
        yield workshop / path.name
        (workshop / path.name).replace(path)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """An empty folder, whose files take the place of the last export's in `folder` if all goes well."""
    with _workshop(folder) as workshop:
        yield workshop
        earlier = _manifest(folder)
        new = {
            (path.relative_to(workshop).as_posix(), _checksum(path)) for path in workshop.rglob("*") if path.is_file()
        }
        known = earlier | new
        for name, _ in new:
            if (folder / name).exists() and not _is_unchanged(folder, name, known):
                raise InputError(
                    f"{folder / name} is not from an export, or was changed since; move it, or export somewhere else."
                )
        _record(folder, workshop, known)
        # The card names the data, so it comes last: until then the earlier export still opens.
        for name, _ in sorted(new, key=lambda entry: entry[0] == CARD):
            (folder / name).parent.mkdir(exist_ok=True)
            (workshop / name).replace(folder / name)
        for name in {name for name, _ in earlier} - {name for name, _ in new}:
            if _is_unchanged(folder, name, earlier):
                (folder / name).unlink()
                with suppress(OSError):  # it still holds something
                    (folder / name).parent.rmdir()
        _record(folder, workshop, new)


def own_files(folder: Path) -> list[str]:
    """Those that the last export wrote."""
    return sorted({name for name, _ in _manifest(folder)})


@contextmanager
def _workshop(folder: Path) -> Iterator[Path]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, where a folder is needed.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
            yield Path(name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _manifest(folder: Path) -> Entries:
    path = folder / MANIFEST
    lines = path.read_text("utf-8", "replace").split("\n") if path.is_file() else []
    entries = {(name, checksum) for checksum, _, name in (line.partition("  ") for line in lines) if name}
    return {entry for entry in entries if not {"..", "/"} & set(PurePosixPath(entry[0]).parts)}


def _record(folder: Path, workshop: Path, entries: Entries) -> None:
    (workshop / MANIFEST).write_text("".join(f"{checksum}  {name}\n" for name, checksum in sorted(entries)), "utf-8")
    (workshop / MANIFEST).replace(folder / MANIFEST)


def _is_unchanged(folder: Path, name: str, entries: Entries) -> bool:
    return (folder / name).is_file() and (name, _checksum(folder / name)) in entries


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
