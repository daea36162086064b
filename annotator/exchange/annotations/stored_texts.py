"""A file that was exported without its text takes the corpus's, where the checksums are the same and nowhere else."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from annotator.exchange.texts.report import LINES_LISTED, NameList
from annotator.exchange.texts.storing import stored_texts
from annotator.files.temporary_database import TemporaryDatabase
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.parsing import Item
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.annotations.without_text import checksum, with_text
from annotator.formats.report import Report, counted
from annotator.models import Corpus
from ontology.errors import InputError

# Under another name, less text than this may be the same by chance, as a heading or a notice is.
CHARACTERS_THAT_IDENTIFY = 200
SCHEMA = """
    CREATE TABLE given (document, line, checksum, passage);
    CREATE INDEX given_by_document ON given (document);
    CREATE TABLE stored (document, line, checksum, characters, PRIMARY KEY (checksum, line, document)) WITHOUT ROWID;
"""


@dataclass
class MissingTexts:
    """The passages of one file for which the corpus has no text."""

    passages: int = 0
    documents: NameList = field(default_factory=NameList)

    def add(self, name: str, lines: Iterable[int], stored: Mapping[int, str]) -> None:
        causes: dict[str, list[int]] = {"another text at": [], "no text at": []}
        for line in sorted(lines):
            self.passages += 1
            causes["another text at" if line in stored else "no text at"].append(line)
        phrases = [f"{cause} {_listed(found)}" for cause, found in causes.items() if found]
        if phrases:
            self.documents.add(f"{name} ({' and '.join(phrases) if stored else 'not in the corpus'})")

    def sentence(self, file: str) -> str:
        _, *documents = (line.strip() for line in self.documents.lines(""))
        return (
            f"{file} holds no text, and the corpus lacks the very same text for {counted(self.passages, 'passage')}: "
            f"{'; '.join(documents)}. Import the texts that were annotated, and then this file again for their labels."
        )


def _listed(lines: list[int]) -> str:
    more = f" and {len(lines) - LINES_LISTED:,} more" if len(lines) > LINES_LISTED else ""
    return f"line{'s' if lines[1:] else ''} {', '.join(map(str, lines[:LINES_LISTED]))}{more}"


def with_stored_texts(
    items: Iterator[Item], file: str, corpus_name: str, missing: MissingTexts, report: Report
) -> Iterator[Item]:
    """Passages that have their text pass as they are. Raises InputError if none of the others is found."""
    for item in items:
        if item.has_text if isinstance(item, Header) else item.text or not item.text_sha256:
            yield item
            continue
        with _TextFinder(Corpus.objects.filter(name=corpus_name).first(), missing, report) as finder:
            yield from finder.with_texts(chain([item], items))
            if missing.passages and not finder.found:
                raise InputError(missing.sentence(file))


class _TextFinder(TemporaryDatabase):
    """The passages wait here, since all of a document's are needed to tell it under another name or on other lines."""

    def __init__(self, corpus: Corpus | None, missing: MissingTexts, report: Report) -> None:
        super().__init__(SCHEMA)
        self._corpus, self._missing, self._report = corpus, missing, report
        self._has_read_corpus = False
        self._new_names: dict[str, str] = {}
        self._taken: set[str] = set()
        self.found = 0

    def with_texts(self, items: Iterable[Item]) -> Iterator[Item]:
        headers = []
        for item in items:
            if isinstance(item, Header):
                headers.append(item)
            else:
                row = item.document.name, item.line, item.text_sha256 or checksum(item.text), pickle.dumps(item)
                self.execute("INSERT INTO given VALUES (?, ?, ?, ?)", row)
        if any(header != headers[0] for header in headers):
            raise InputError("These are the files of different exports; import each by itself.")
        for (name,) in self._documents():
            self._look_for_other_name(name)
        yield from map(self._renamed, headers[:1])
        for (name,) in self._documents():
            yield from self._passages(name)

    def _documents(self) -> Iterable[tuple[str]]:
        return self.execute("SELECT document FROM given GROUP BY document ORDER BY min(rowid)")

    def _given(self, name: str) -> list[tuple[int, str]]:
        return self.execute(
            "SELECT DISTINCT line, checksum FROM given WHERE document = ? ORDER BY 1", [name]
        ).fetchall()

    def _look_for_other_name(self, name: str) -> None:
        """That of the one document which the file does not name, and which has all these texts on their lines."""
        if not self._corpus or self._corpus.documents.visible().filter(name=name).exists():
            return
        if not self._has_read_corpus:
            self._has_read_corpus = True
            rows = self._corpus.passages.visible().values_list("document__name", "line", "text").iterator()
            stored = ((document, line, checksum(text), len(text)) for document, line, text in rows)
            self.executemany("INSERT INTO stored VALUES (?, ?, ?, ?)", stored)
        same = self.execute(
            "SELECT stored.document FROM (SELECT DISTINCT line, checksum FROM given WHERE document = ?) "
            "CROSS JOIN stored USING (checksum, line) GROUP BY stored.document "
            "HAVING count(*) = ? AND sum(characters) >= ? "
            "AND NOT EXISTS (SELECT 1 FROM given WHERE given.document = stored.document) LIMIT 2",
            [name, len(self._given(name)), CHARACTERS_THAT_IDENTIFY],
        ).fetchall()
        if len(same) == 1 and same[0][0] not in self._taken:
            self._taken.add(same[0][0])
            self._new_names[name] = same[0][0]
            self._report.keep("documents that the corpus has under other names", f"{name} as {same[0][0]}")

    def _renamed(self, header: Header) -> Header:
        runs = (
            run.model_copy(update={"learned_from": tuple(self._new_names.get(name, name) for name in run.learned_from)})
            for run in header.runs
        )
        return header.model_copy(update={"runs": tuple(runs)})

    def _passages(self, name: str) -> Iterator[AnnotatedPassage]:
        stored_name = self._new_names.get(name, name)
        texts = stored_texts(self._corpus, stored_name) if self._corpus else {}
        given = self._given(name)
        lines = _stored_lines(given, texts)
        self._missing.add(name, {line for line, digest in given if (line, digest) not in lines}, texts)
        rows = self.execute("SELECT line, checksum, passage FROM given WHERE document = ? ORDER BY rowid", [name])
        for line, digest, data in rows:
            if (stored_line := lines.get((line, digest))) is not None:
                self.found += 1
                passage = with_text(pickle.loads(data), texts[stored_line])
                document = passage.document.model_copy(update={"name": stored_name})
                yield passage.model_copy(update={"document": document, "line": stored_line})


def _stored_lines(given: list[tuple[int, str]], texts: Mapping[int, str]) -> dict[tuple[int, str], int]:
    """For each line and checksum of the file, the line that has that text.

    It is the same line, unless the whole document has the same texts in the same order, with other gaps between them.
    """
    stored = {line: checksum(texts[line]) for line in sorted(texts)}
    if [digest for _, digest in given] == list(stored.values()):
        return dict(zip(given, stored, strict=True))
    return {(line, digest): line for line, digest in given if stored.get(line) == digest}
