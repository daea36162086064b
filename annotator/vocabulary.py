"""The site's ontology release and its search, as this process holds them."""

import gc
import logging
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from annotator.faults import MissingRelease
from annotator.formats.texts.boilerplate.words import DiseaseWords
from annotator.formats.vocabulary_table.rows import read_vocabulary_table
from annotator.models import OntologyRelease
from annotator.progress import Progress, Silent
from ontology.errors import InputError
from ontology.languages import DEFAULT_LANGUAGE, load_language
from ontology.lexicon import Lexicon
from ontology.lexicon_file import NameRow, load_lexicon, read_name_rows
from ontology.release import Release, build_release
from ontology.release_file import CONTENTS
from ontology.search import ConceptSearch
from ontology.semantic import Embeddings

logger = logging.getLogger(__name__)

LEXICON_SUFFIXES = (".tsv", ".csv", ".txt")
Stamps = tuple[tuple[Path, int], ...]  # each file, and when it was written
_building = threading.Lock()


def releases_folder() -> Path:
    return settings.DATA_DIR / "releases"


def active_release() -> Release | None:
    """None until the site has an ontology."""
    active = OntologyRelease.objects.active()
    if active is None:
        return None
    release = _open_if_whole(releases_folder() / active.digest)
    if release is None:
        raise MissingRelease(str(active))
    return release


def current_release() -> Release:
    release = active_release()
    if release is None:
        raise InputError(f"No ontology is loaded yet; run `{settings.PROGRAM} setup`.")
    return release


def release_seen(digest: str | None) -> Release:
    """The release that a page was drawn with, which may no longer be the site's."""
    return (digest and stored_release(digest)) or current_release()


def stored_release(digest: str) -> Release | None:
    """None if the site doesn't have it, as when annotations were made elsewhere and imported."""
    known = OntologyRelease.objects.filter(digest=digest).exists() and (releases_folder() / digest).is_dir()
    return _open_if_whole(releases_folder() / digest) if known else None


def is_whole(folder: Path) -> bool:
    """Whether a release can be read from disk now, whatever this process remembers of it."""
    try:
        facts = (folder / CONTENTS).stat()
    except OSError:
        return False
    return _can_be_read(folder, (facts.st_ino, facts.st_size, facts.st_mtime_ns))


def canonical() -> Callable[[str], str]:
    """Gives one id for concepts that are no disagreement."""
    release = active_release()
    return str if release is None else release.canonical


def current_search() -> ConceptSearch:
    """For pages: it never waits for embeddings, and `semantic` says whether it has them."""
    return search_in(current_release())


def search_with_embeddings(source: str | None = None, progress: Progress | None = None) -> ConceptSearch:
    """For commands: it waits for the embeddings. A `source` is used without becoming the site's release."""
    report = progress or Silent()
    own_rows = {path.name: read_name_rows(path) for path in lexicon_files()}  # a result must not silently lack them
    search = search_in(_release_for_one_command(source) if source else current_release())
    for name, rows in own_rows.items():
        if lacking := search.mapper.describe_missing(row.sense for row in rows):
            report.say(f"Some rows of {name} are not used: the release lacks {lacking}.")
    if search.embeddings:
        search.embeddings.build(lambda done, total: report.show("Embedding the ontology", done, total))
        search.embeddings.load()
    return search


def search_in(release: Release) -> ConceptSearch:
    with _building:
        return _search(release, release.folder, current_lexicon(), settings.EMBEDDING_MODEL)


def current_lexicon() -> Lexicon:
    """Without any of the lead's files that can't be read, so that experts can go on. The Ontology page names those."""
    return _lexicon(lexicon_stamps())


def lexicon_stamps() -> Stamps:
    """They differ as soon as a file of names is added, changed or removed."""
    return tuple((path, path.stat().st_mtime_ns) for path in lexicon_files())


def readable_name_rows(stamps: Stamps) -> dict[str, list[NameRow]]:
    """By the name of their file."""
    rows = {}
    for path, _ in stamps:
        try:
            rows[path.name] = read_name_rows(path)
        except InputError as error:
            logger.warning("A file of names is left out: %s", error)
    return rows


def disease_words() -> DiseaseWords:
    """For an import of texts, which can do without a release."""
    try:
        release = active_release()
    except MissingRelease:
        release = None
    return _disease_words(current_lexicon(), release)


def lexicon_files() -> list[Path]:
    """The lead's own files of names."""
    return sorted(p for p in lexicon_folder().glob("[!.~]*") if p.suffix.lower() in LEXICON_SUFFIXES and p.is_file())


def lexicon_folder() -> Path:
    return settings.DATA_DIR / "lexicon"


def _release_for_one_command(source: str) -> Release:
    """It may be the site's own file, whose names only loading may change, since gold follows from them."""
    return build_release(source, releases_folder(), read_vocabulary_table, may_rename=False)


def _open_if_whole(folder: Path) -> Release | None:
    try:
        if _open(folder).was_read_again():
            _open.cache_clear()
        return _open(folder)
    except InputError:
        return None


@lru_cache(maxsize=32)
def _can_be_read(folder: Path, stamp: tuple[int, ...]) -> bool:
    try:
        Release(folder)
    except InputError:
        return False
    return True


@lru_cache(maxsize=3)
def _open(folder: Path) -> Release:
    return Release(folder)


@lru_cache(maxsize=1)
def _embeddings(release: Release, folder: Path, model: str) -> Embeddings | None:
    return None if model == "none" else Embeddings(release, model)


@lru_cache(maxsize=1)
def _lexicon(stamps: Stamps) -> Lexicon:
    readable = readable_name_rows(stamps)
    return load_lexicon(load_language(DEFAULT_LANGUAGE), [path for path, _ in stamps if path.name in readable])


@lru_cache(maxsize=1)
def _search(release: Release, folder: Path, lexicon: Lexicon, model: str) -> ConceptSearch:
    return ConceptSearch(release, lexicon, _embeddings(release, folder, model))


@lru_cache(maxsize=1)
def _disease_words(lexicon: Lexicon, release: Release | None) -> DiseaseWords:
    return DiseaseWords(lexicon, release)


def freeze_gc() -> None:
    """Call once indexes are built. Or each full collection would walk them for half a second, while saves wait."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
