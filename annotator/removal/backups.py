"""Which backups hold something that is being purged. A purge never changes a backup."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.files.scratch import scratch_folder
from annotator.models import AnnotationImport, Corpus, Document, Removal, Run
from annotator.progress import Progress
from annotator.site.backups.archive import DATABASE, extract, open_archive
from annotator.site.backups.backup import known_backups
from ontology.errors import InputError

ELSEWHERE = "The site can't know of copies of backups, or of exports that were downloaded."


def backups_holding(removals: Sequence[Removal], progress: Progress, with_paths: bool) -> list[str]:
    """Sentences that say so. Each backup that the site knows of is opened."""
    rows = [row for removal in removals for row in _rows_of(removal)]
    scans = {f"scans/{removal.scan}" for removal in removals if removal.scan}
    holding, unread = [], []
    files = known_backups()
    for done, file in enumerate(files):
        progress.show("Looking through backups", done, len(files))
        shown = file if with_paths else file.name
        try:
            if _holds(file, rows, scans):
                holding.append(shown)
        except (InputError, OSError, sqlite3.Error):
            unread.append(shown)
    lines = []
    if holding:
        lines += ["These backups still hold it; delete them, or make them again:", *(f"  {file}" for file in holding)]
    if unread:
        lines += ["These were moved or could not be read, and may hold it:", *(f"  {file}" for file in unread)]
    return [*(lines or ["No backup that the site knows of holds it."]), ELSEWHERE]


def _rows_of(removal: Removal) -> Iterator[tuple[Any, int]]:
    """The models and ids by which to know it in an earlier database."""
    if removal.kind == Removal.Kind.CORPUS:
        yield Corpus, removal.corpus_id
    if removal.kind == Removal.Kind.IMPORT:
        yield AnnotationImport, removal.state["annotation_import"]
    for model in (Document, Run) if removal.holder_id else ():
        for pk in model._base_manager.filter(corpus=removal.holder_id).values_list("pk", flat=True):
            yield model, pk


def _holds(file: Path, rows: Sequence[tuple[Any, int]], scans: set[str]) -> bool:
    with open_archive(file) as (archive, manifest), scratch_folder(settings.DATA_DIR, ".restore-") as folder:
        if scans & manifest.checksums.keys():
            return True
        if not rows:
            return False
        extract(archive, manifest, DATABASE, folder)
        # By plain SQL, since the backup may be of an earlier version.
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            return any(
                database.execute(f"SELECT 1 FROM {model._meta.db_table} WHERE id = ?", [pk]).fetchone()
                for model, pk in rows
                if model._meta.db_table in tables
            )
