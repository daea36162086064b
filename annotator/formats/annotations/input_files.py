"""From what a user named to annotated passages: which files belong together, and what format each is in."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from annotator.files.scratch import scratch_folder
from annotator.formats import inception_files
from annotator.formats.annotations import elevant
from annotator.formats.annotations.bioc import read_bioc_json, read_bioc_xml
from annotator.formats.annotations.brat import read_brat
from annotator.formats.annotations.checked import as_checked
from annotator.formats.annotations.doccano import is_doccano, read_doccano
from annotator.formats.annotations.doccano_teams import doccano_teams, read_team
from annotator.formats.annotations.hf import read_hf
from annotator.formats.annotations.inception import files as inception
from annotator.formats.annotations.inception.project import Project, ProjectReader
from annotator.formats.annotations.jsonl import read_jsonl
from annotator.formats.annotations.label_studio import is_label_studio, read_label_studio
from annotator.formats.annotations.parsing import Item, json_rows
from annotator.formats.annotations.pubtator import CHECKED_ROW, read_pubtator
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.report import Report
from annotator.formats.texts import limits
from annotator.formats.texts.names import storable
from annotator.formats.texts.page_images import IMAGE_SUFFIXES
from annotator.formats.texts.rows import read_lines
from annotator.formats.texts.sources import Archives, Source, files_in
from ontology.decoding import decode
from ontology.errors import InputError

HEAD = 200_000  # characters that tell a format; more than the longest passage
PUBTATOR = re.compile(r"^[^|\t\n]+\|t\|", re.M)
JSON_START = re.compile(r"\{|\[(?!\s*[^\W\d])")  # not the [Term] of an ontology, or a text's [Illustration]
BIOC_JSON = re.compile(r'(?<!\\)"(documents|passages)"\s*:\s*\[')
ELEVANT = re.compile(r'(?<!\\)"(labels|entity_mentions|evaluation_span)"\s*:')
OTHER_KEYS = re.compile(r'"(entities|mentions|format)"')  # of rows that are not ELEVANT's
PLAIN_LABELS = re.compile(r'(?<!\\)"labels"\s*:\s*\[\s*("|\{(?![^{}]*"span")[^{}]*"start")')  # nor are these
BARE_PREDICTIONS = re.compile(r'(?<!\\)"predictions"\s*:')
OURS = re.compile(r'(?<!\\)"format"\s*:\s*"nosograph"')
OUR_BIOC = re.compile(r'<key>nosograph</key>|(?<!\\)"key"\s*:\s*"nosograph"')
HF_ROW = re.compile(r'(?<!\\)"readings"\s*:\s*[0-9]')
BESIDE_THE_DATA = re.compile(r"(readme|licen[cs]e)(\.\w+)?|typesystem\.xml|.*\.(conf|dtd|key|md|pdf)", re.I)
ONLY_EXPORTED = (".csv", ".xlsx", ".spacy", ".sssom.tsv")

# Files that are read as one, and go by the name of the first: a brat .ann and its text, a dataset's Parquet files,
# a doccano team's, or an INCEpTION project.
FileGroup = tuple[Source, ...] | tuple[Project]


class OpenedFile(NamedTuple):
    format: str  # as an export names it
    items: Iterator[Item]
    says_it_is_ours: bool = False  # that Nosograph wrote it
    document_names: Collection[str] = ()  # where they are known before it is read


def file_groups(named: Iterable[Source], archives: Archives) -> Iterator[FileGroup | InputError]:
    sources: dict[tuple[Path, int | None], Source] = {}
    for source in named:
        for found in _sources(source, archives):
            if isinstance(found, InputError):
                yield found
            else:
                sources.setdefault((found.path.absolute(), found.entry), found)
    yield from ((project,) for project in _take_projects(sources))
    texts = {_stem(source): source for source in sources.values() if source.suffix == ".txt"}
    annotated = {_stem(source) for source in sources.values() if source.suffix == ".ann"}
    tables = [source for source in sources.values() if source.suffix == ".parquet"]
    for _, files in groupby(sorted(tables, key=_dataset), key=_dataset):
        yield tuple(files)
    teams = list(doccano_teams(sources.values(), archives))
    yield from teams
    in_teams = {source for team in teams for source in team}
    for source in (each for each in sources.values() if each not in in_teams):
        if source.suffix == ".ann" and _stem(source) not in texts:
            yield InputError(f"{source.name} has no text beside it; brat needs a .txt of the same name.")
        elif source.suffix == ".ann":
            yield source, texts[_stem(source)]
        elif source.suffix != ".parquet" and not (source.suffix == ".txt" and _stem(source) in annotated):
            yield (source,)


def _sources(source: Source, archives: Archives) -> Iterator[Source | InputError]:
    path = source.path
    if not path.exists():
        yield InputError(f"{storable(str(path))} does not exist.")
        return
    # Either half of a brat pair brings the other.
    is_half = path.suffix.lower() in (".ann", ".txt")
    halves = [path.with_suffix(suffix) for suffix in (".ann", ".txt", ".ANN", ".TXT")] if is_half else []
    other = [half for half in halves if half.suffix.lower() != path.suffix.lower() and half.is_file()][:1]
    named = [source, *(Source(half, storable(half.name)) for half in other)]
    count = 0
    for found in files_in(path) if path.is_dir() else named:
        inner: Iterable[Source | InputError]
        try:
            inner = archives.entries(found) if isinstance(found, Source) and _is_archive(found) else [found]
        except InputError as error:
            inner = [error]
        for each in inner:
            if isinstance(each, InputError) or each in named or not BESIDE_THE_DATA.fullmatch(each.file_name):
                count += 1
                yield each
    if not count:
        yield InputError(f"{source.name} holds no annotated files.")


def _is_archive(source: Source) -> bool:
    """A zip that holds one document of an INCEpTION project is left for the project's reader."""
    return source.suffix == ".zip" and not inception_files.lies_in_a_project(source.path.absolute())


def _take_projects(sources: dict[tuple[Path, int | None], Source]) -> list[Project]:
    """The INCEpTION projects among these files, whose own files are taken out."""
    paths = {key: _full_name(source) for key, source in sources.items()}
    members = inception_files.project_members(paths.values())
    projects: dict[PurePosixPath, Project] = {}
    for key, path in paths.items():
        if folder := members.get(path):
            project = projects.setdefault(folder, Project(storable(folder.name)))
            project.files[tuple(map(storable, path.relative_to(folder).parts))] = sources.pop(key)
    return list(projects.values())


def _full_name(source: Source) -> PurePosixPath:
    folder = source.path.absolute().parent.as_posix()
    return PurePosixPath(folder, source.file_name if source.entry is None else source.name)


def _stem(source: Source) -> PurePosixPath:
    return _full_name(source).with_suffix("")


def _dataset(source: Source) -> PurePosixPath:
    return _full_name(source).parent.parent


@contextmanager
def open_group(
    group: FileGroup, archives: Archives, encoding: str, gold_texts: Iterable[AnnotatedPassage], report: Report
) -> Iterator[OpenedFile]:
    """`gold_texts` are those that predictions without any text are about."""
    first, name = group[0], group[0].name
    sources = [each for each in group if isinstance(each, Source)]
    if not isinstance(first, Project):
        _check_suffix(name)
    try:
        if isinstance(first, Project):
            items = ProjectReader(first, archives, encoding, report).passages()
            yield OpenedFile("inception", items, document_names=first.document_names)
        elif first.suffix == ".ser":
            raise inception.only_serialised(name)
        elif first.suffix == ".zip":
            with archives.on_disk(first) as path:
                inner_name, data = inception.unzipped(path, name)
            yield _inception_file(data, f"{name}/{inner_name}", encoding, report)
        elif first.suffix == ".parquet":
            yield OpenedFile("hf", _parquet_items(sources, archives, report))
        elif first.suffix == ".jsonl" and len(group) > 1:
            yield OpenedFile("doccano", read_team(sources, archives, encoding, report))
        elif first.suffix == ".ann":
            beside = sources[1]
            with archives.on_disk(first) as path, archives.on_disk(beside) as text_path:
                limits.check_size(text_path, beside.name, limits.FILE_BYTES)
                text = decode(text_path.read_bytes(), beside.name, encoding)
                lines = read_lines(path, name, encoding)
                yield OpenedFile("brat", read_brat(text, beside.file_name, lines, name, report))
        else:
            with archives.on_disk(first) as packed, _unzipped(packed, name) as path:
                yield _by_content(path, name, encoding, gold_texts, report)
    except OSError as error:
        raise InputError(f"{name} can't be read: {error.strerror or error}.") from error


def holds_annotations(path: Path) -> bool:
    """Whether it is a file in which an import of annotations would find a first passage."""
    with suppress(InputError, OSError), closing(Archives()) as archives:
        groups = file_groups([Source(path, storable(path.name))], archives) if path.is_file() else ()
        for group in (each for each in groups if not isinstance(each, InputError)):
            with open_group(group, archives, "", (), Report()) as opened:
                return any(isinstance(item, AnnotatedPassage) for item in opened.items)
    return False


def _check_suffix(name: str) -> None:
    lower = name.lower()
    if lower.endswith(ONLY_EXPORTED):
        is_a_table = lower.endswith((".csv", ".xlsx"))
        others = " For a table of texts, use import_corpus; for a vocabulary, use load_ontology." if is_a_table else ""
        raise InputError(f"{name} is in a format that is only exported; import jsonl or hf instead.{others}")
    if lower.endswith((".pdf", ".docx", *IMAGE_SUFFIXES)):
        raise InputError(f"{name} holds no annotations; for its text, use import_corpus.")


def _parquet_items(group: list[Source], archives: Archives, report: Report) -> Iterator[Item]:
    for source in group:
        with archives.on_disk(source) as path:
            yield from read_hf(path, source.name, is_alone=len(group) == 1, report=report)


def _inception_file(data: bytes, name: str, encoding: str, report: Report) -> OpenedFile:
    cases = inception.cases_in(data, name, encoding)
    if not cases:
        raise InputError(
            f"{name} holds no document in a format of INCEpTION's; if it lies in a zip, unpack that first."
        )
    is_ours = any(cas.paragraphs for cas in cases)
    return OpenedFile("inception", inception.read_alone(cases, name, report), is_ours)


def _by_content(
    path: Path, name: str, encoding: str, gold_texts: Iterable[AnnotatedPassage], report: Report
) -> OpenedFile:
    head, lines = _head(read_lines(path, name, encoding)), read_lines(path, name, encoding)
    if not head:
        raise InputError(f"{name} is empty.")
    is_our_bioc = bool(OUR_BIOC.search(head))
    if inception_files.format_of(head) and not is_our_bioc:
        return _inception_file(inception.read_bytes(path, name), name, encoding, report)
    if head.startswith("<") and re.search(r"<collection[\s>]", head):
        return OpenedFile("bioc", read_bioc_xml(lines, name, report, is_our_bioc), is_our_bioc)
    if JSON_START.match(head) and not PUBTATOR.match(head[:300].partition('"')[0]):
        first_line, rows = head.partition("\n")[0], json_rows(lines, name)
        if BIOC_JSON.search(head) and not OURS.search(first_line):
            return OpenedFile("bioc", read_bioc_json(lines, name, report, is_our_bioc), is_our_bioc)
        if is_label_studio(json_rows(read_lines(path, name, encoding), name)):
            return OpenedFile("label-studio", read_label_studio(rows, name, report))
        if is_doccano(json_rows(read_lines(path, name, encoding), name)):
            return OpenedFile("doccano", read_doccano(rows, name, report))
        if BARE_PREDICTIONS.search(first_line) and not ELEVANT.search(first_line):
            return OpenedFile("elevant", elevant.read_bare_predictions(rows, name, gold_texts, report))
        if ELEVANT.search(first_line if OTHER_KEYS.search(first_line) else head) and not PLAIN_LABELS.search(head):
            linker = elevant.linker_in(json_rows(read_lines(path, name, encoding), name))
            return OpenedFile("elevant", elevant.read_elevant(rows, name, linker, report))
        is_hf_rows = HF_ROW.search(first_line) and not OURS.search(first_line)
        return OpenedFile("hf" if is_hf_rows else "jsonl", read_jsonl(rows, name, report))
    if PUBTATOR.search(head):
        passages = read_pubtator(lines, name, report)
        is_checked = any(map(CHECKED_ROW.search, read_lines(path, name, encoding)))
        return OpenedFile("pubtator", as_checked(passages) if is_checked else passages)
    raise InputError(
        f"{name} is not jsonl, hf, PubTator, BioC, ELEVANT, doccano, Label Studio "
        "or INCEpTION's CAS JSON, XMI or WebAnno TSV 3, "
        "and has no brat .ann beside it; for texts without annotations, use import_corpus; "
        "for an ontology, use load_ontology."
    )


def _head(lines: Iterable[str]) -> str:
    head = ""
    for line in lines:
        head += line[:HEAD]
        if len(head) > HEAD:
            break
    return head.lstrip()


@contextmanager
def _unzipped(path: Path, name: str) -> Iterator[Path]:
    if not name.lower().endswith(".gz"):
        yield path
        return
    with scratch_folder(Path(tempfile.gettempdir()), "nosograph-unpacked-") as folder:
        plain = Path(folder, "unpacked")
        try:
            with gzip.open(path) as packed, plain.open("wb") as file:
                while block := packed.read(limits.MB):
                    file.write(block)
                    if file.tell() > limits.UNPACKED_BYTES:
                        raise InputError(
                            f"{name} unpacks to over {limits.UNPACKED_BYTES // limits.MB:,} MB, the limit."
                        )
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged or cut-off gzip file.") from error
        yield plain
