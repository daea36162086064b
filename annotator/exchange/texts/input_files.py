"""The files of one import. They are listed in a temporary database, so that memory does not grow with their number."""

import filecmp
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from annotator.exchange.texts.report import TextImportReport
from annotator.files.temporary_database import TemporaryDatabase
from annotator.formats.texts.documents import SUFFIXES
from annotator.formats.texts.names import document_name, pmc_id_in, stem, storable
from annotator.formats.texts.sources import Archives, Source, files_in
from ontology.errors import InputError

# A PDF becomes a SCAN once it is matched with a document. A NEARBY_PDF was not named, but lies beside a text that was.
TEXT, PDF, NEARBY_PDF, SCAN = range(4)
NAMESAKES_COMPARED = 5
SCHEMA = """
    CREATE TABLE files (path, name, entry, kind, file_name, stem, pmc_id);
    CREATE UNIQUE INDEX once ON files (path, coalesce(entry, -1));
    CREATE INDEX by_name ON files (file_name);
    CREATE INDEX by_stem ON files (stem, kind);
    CREATE INDEX by_pmc_id ON files (pmc_id, kind);
"""


class InputFiles(TemporaryDatabase):
    def __init__(self, report: TextImportReport) -> None:
        super().__init__(SCHEMA)
        self.archives = Archives()
        self._report = report
        self._searched: set[Path] = set()

    def close(self) -> None:
        self.archives.close()
        super().close()

    def add(self, given: Source) -> None:
        """A file, folder or zip that the user named."""
        if not given.path.exists():
            self._report.failures.append(f"There is no file or folder {storable(str(given.path))}.")
        elif given.path.is_dir():
            self._add_found(files_in(given.path))
        elif given.suffix == ".zip":
            self._add_found([given])
        else:
            self._insert(given, PDF if given.suffix == ".pdf" else TEXT)
            if given.suffix != ".pdf" and given.path.parent not in self._searched:
                self._searched.add(given.path.parent)
                for path in given.path.parent.glob("*.[pP][dD][fF]"):
                    self._insert(Source(path, storable(path.name)), NEARBY_PDF)

    def count(self, *kinds: int) -> int:
        return sum(self.value("SELECT count(*) FROM files WHERE kind = ?", [kind]) for kind in kinds)

    def files(self, kind: int) -> Iterator[Source]:
        return self._select("kind = ?", kind)

    def name_for(self, source: Source) -> str:
        """Its file name; with its folders too, if a different file of this import has that name."""
        namesakes = self._select("file_name = ? AND kind != ?", document_name(source.file_name), NEARBY_PDF)
        others = list(islice((other for other in namesakes if other != source), NAMESAKES_COMPARED))
        if all(self._are_same(source, other) for other in others):
            return source.file_name
        if source.entry is None and ("/" not in source.name or any(other.name == source.name for other in others)):
            return storable(f"{source.path.parents[source.name.count('/')].name}/{source.name}")
        return source.name

    def scan_for(self, name: str, pmc_id: str, is_imported_now: bool) -> Source | None:
        """The PDF with a document's name, or with its PMC id. One that merely lies nearby serves only this import."""
        kinds = (PDF, SCAN, NEARBY_PDF if is_imported_now else PDF)
        found = list(self._select("stem = ? AND kind IN (?, ?, ?)", stem(name), *kinds))
        if not found and pmc_id:
            found = list(self._select("pmc_id = ? AND kind IN (?, ?, ?)", pmc_id, *kinds))
        if len(found) > 1 and not all(self._are_same(found[0], other) for other in found[1:]):
            folders = set(PurePosixPath(name).parent.parts)
            shared = [len(folders & set(PurePosixPath(pdf.name).parts)) for pdf in found]
            if shared.count(max(shared)) > 1:
                self._mark_as_scans(found)
                raise InputError(f"{found[0].name} and {found[1].name} may each be the scan of {name}; rename one.")
            found = [found[shared.index(max(shared))]]
        self._mark_as_scans(found)
        return found[0] if found else None

    def has_text_for(self, pdf: Source) -> bool:
        return bool(self.value("SELECT 1 FROM files WHERE stem = ? AND kind = ?", [stem(pdf.name), TEXT]))

    def _mark_as_scans(self, sources: Iterable[Source]) -> None:
        self.executemany(
            "UPDATE files SET kind = ? WHERE path = ? AND coalesce(entry, -1) = coalesce(?, -1) AND kind = ?",
            [(SCAN, bytes(source.path), source.entry, PDF) for source in sources],
        )

    def _are_same(self, one: Source, other: Source) -> bool:
        try:
            with self.archives.on_disk(one) as path, self.archives.on_disk(other) as other_path:
                return filecmp.cmp(path, other_path, shallow=False)
        except (InputError, OSError):  # reported when that file's turn comes
            return False

    def _add_found(self, found: Iterable[Source | InputError]) -> None:
        for source in found:
            if isinstance(source, InputError):
                self._report.failures.append(str(source))
            elif source.suffix in SUFFIXES:
                self._insert(source, PDF if source.suffix == ".pdf" else TEXT)
            elif source.suffix != ".zip":
                self._report.skipped_files.add(source.name)
            elif source.entry is not None:
                self._report.failures.append(f"{source.name} is a zip within a zip; unpack the outer one first.")
            else:
                with self._report.recording_failure():
                    self._add_found(self.archives.entries(source))

    def _insert(self, source: Source, kind: int) -> None:
        name = document_name(source.file_name)
        self.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET kind = min(kind, excluded.kind)",
            [bytes(source.path.absolute()), source.name, source.entry, kind, name, stem(name), pmc_id_in(name)],
        )

    def _select(self, condition: str, *values: object) -> Iterator[Source]:
        rows = self.execute(f"SELECT path, name, entry FROM files WHERE {condition} ORDER BY rowid", values)
        return (Source(Path(os.fsdecode(path)), name, entry) for path, name, entry in rows)
