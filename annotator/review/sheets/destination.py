"""Putting a sheet in place: whole or not at all, and never at the cost of someone's work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotator import vocabulary
from annotator.files import durable
from annotator.files.scratch import scratch_folder
from annotator.formats.review_sheet.reader import read_sheet
from annotator.formats.review_sheet.writer import SUFFIXES, WORKSHEETS
from annotator.formats.texts.workbooks import open_sheets
from annotator.models import Corpus, User
from annotator.progress import Silent
from annotator.review.sheets.planning import plan_sheet
from ontology.errors import InputError


@contextmanager
def new_sheet(user: User | None, corpus: Corpus, path: Path) -> Iterator[Path]:
    """A place to write, which takes the place of `path` if all goes well."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must end in {' or '.join(SUFFIXES)}, which says how to write it.")
    before = _changed_at(path)
    _check_replaceable(user, corpus, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent, ".unfinished-") as drafts:
        yield drafts / path.name
        if _changed_at(path) != before:
            _check_replaceable(user, corpus, path)
        durable.replace(drafts / path.name, path)


def _changed_at(path: Path) -> int | None:
    return path.lstat().st_ctime_ns if os.path.lexists(path) else None


def _check_replaceable(user: User | None, corpus: Corpus, path: Path) -> None:
    """Only a sheet of this corpus is, and only if all that was filled in has been stored."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is not an ordinary file; name a file to write.")
    if not path.exists() or not path.stat().st_size:
        return
    advice = "move it, or write somewhere else"
    try:
        sheet = read_sheet(path, path.name)
        plan = plan_sheet(user, corpus, sheet, vocabulary.current_release(), Silent())
    except InputError:
        raise InputError(f"{path} is not a review sheet of “{corpus}”; {advice}.") from None
    if plan.changes or plan.bad:
        raise InputError(f"{path} holds decisions that have not been applied; apply it first, {advice}.")
    if plan.stale:
        raise InputError(f"{path} holds decisions that differ from those now in force; {advice}.")
    has_new_rows = any(not row.is_from_the_site and not row["decision"] for row in sheet.rows)
    if plan.unstored or has_new_rows or _has_more_worksheets(path):
        raise InputError(f"{path} holds rows, notes or worksheets that are kept nowhere else; {advice}.")


def _has_more_worksheets(path: Path) -> bool:
    if path.suffix.lower() != ".xlsx":
        return False
    with open_sheets(path, path.name) as worksheets:
        return len(worksheets) > WORKSHEETS
