"""The team's names on the Ontology page: files, which hold for every corpus, and each corpus's decisions."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from annotator import vocabulary
from annotator.checking.rules import Rules
from annotator.models import Corpus, Membership, User
from ontology.errors import InputError
from ontology.lexicon_file import read_name_rows
from ontology.mapping import ConceptMapper
from ontology.release import Release

MAX_BYTES = 5 * 2**20  # ten times the shipped lexicon


@dataclass(frozen=True, slots=True)
class OwnFile:
    name: str
    senses: int = 0
    lacking: str = ""  # concepts that the release lacks, has retired or gives another meaning
    error: str = ""


def own_files(release: Release | None) -> list[OwnFile]:
    counterparts = None if release is None else ConceptMapper(release)
    return [_summary(path, counterparts) for path in vocabulary.lexicon_files()]


def decided_in(user: User) -> list[tuple[Corpus, int]]:
    """The corpora that someone reviews, each with how many of its decisions are in force, if any are."""
    members = Membership.objects.of(user).select_related("corpus").order_by("corpus__name")
    counts = [(each.corpus, len(list(Rules.of(each.corpus, files=False)))) for each in members if each.reviews]
    return [(corpus, count) for corpus, count in counts if count]


def add_file(upload: UploadedFile) -> str:
    """Keep the file if it can be read, in place of any of its name; return that name."""
    given = Path(upload.name or "")
    if given.suffix.lower() not in vocabulary.LEXICON_SUFFIXES:
        raise InputError(f"{given} is not a .csv, .tsv or .txt file; save the sheet as CSV.")
    if (upload.size or 0) > MAX_BYTES:
        raise InputError(f"{given} is larger than {MAX_BYTES // 2**20} MB, the limit for a file of names.")
    name = f"{slugify(given.stem, allow_unicode=True)[:50] or 'names'}{given.suffix.lower()}"
    folder = vocabulary.lexicon_folder()
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        draft = Path(scratch) / name
        draft.write_bytes(upload.read())
        if not read_name_rows(draft):
            raise InputError(f"{given} has a header but no names.")
        draft.replace(folder / name)
    return name


def own_file(name: str) -> Path | None:
    return next((path for path in vocabulary.lexicon_files() if path.name == name), None)


def _summary(path: Path, counterparts: ConceptMapper | None) -> OwnFile:
    try:
        senses = [row.sense for row in read_name_rows(path)]
    except InputError as error:
        return OwnFile(path.name, error=str(error))
    return OwnFile(path.name, len(senses), counterparts.describe_missing(senses) if counterparts else "")
