"""PubTator, in which NCBI Disease and BC5CDR come: a title, an abstract, and a row for each mention.

A document's two parts are one passage here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from pathlib import Path

from annotator.formats.annotations.checked import BASES, TIER, basis_of
from annotator.formats.annotations.concept_keys import ids_in
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.parsing import BREAKS, document_and_line, located, misquoted, shifted, split_ids
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.report import Report
from annotator.formats.texts.names import storable
from linking.spans import LinkedSpan
from ontology.errors import InputError

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
NOT_LINKED = ("", "-")  # whereas -1 says that no concept fits
UNSURE = "Unsure_"  # before the type, which is all the room that a row has for a mark
CHECKED_ROW = re.compile(rf"\t{TIER}=({'|'.join(BASES)})\s*$")  # a further column, on each link of the checked tier


@dataclass(slots=True)
class PubTatorDocument:
    where: str  # its file and first line
    id: str
    title: str
    abstract: str = ""
    spans: list[LinkedSpan] = field(default_factory=list)
    relations: int = 0
    unread_ids: int = 0  # in columns after a mention's own ids

    @property
    def text(self) -> str:
        """What the offsets count in: the title, one character, the abstract."""
        return f"{self.title} {self.abstract}" if self.abstract else self.title


def read_pubtator(lines: Iterable[str], name: str, report: Report) -> Iterator[AnnotatedPassage]:
    for document in pubtator_documents((storable(line).removesuffix("\n") for line in lines), name):
        report.left_out["relations and events"] += document.relations
        report.left_out["concept ids in further columns"] += document.unread_ids
        with located(document.where):
            place = document_and_line(document.id, title=document.title.strip() if document.abstract else "")
            passage = AnnotatedPassage(**place, text=document.text, spans=tuple(document.spans), where=document.where)
        yield passage


def pubtator_documents(lines: Iterable[str], name: str) -> Iterator[PubTatorDocument]:
    """One at a time, repeats included. The lines come without their ends."""
    document, may_be_abstract = None, False
    rows: list[tuple[str, str]] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where, text_line = f"{name}, line {number}", TEXT_LINE.fullmatch(line)
        if text_line and text_line[2] == "t":
            if document:
                yield _with_rows(document, rows)
            rows = []
            document, may_be_abstract = PubTatorDocument(where, text_line[1].strip(), text_line[3]), True
            continue
        if document is None:
            raise InputError(f"{where}: a PubTator document starts with a line like 123|t|Title.")
        if may_be_abstract and text_line and text_line[1].strip() == document.id:
            document.abstract = text_line[3]
        else:
            rows.append((where, line))
        may_be_abstract = False
    if document:
        yield _with_rows(document, rows)


def _with_rows(document: PubTatorDocument, rows: Sequence[tuple[str, str]]) -> PubTatorDocument:
    """Spaces at the title's end may have come or gone since the offsets were counted. The quotes tell."""
    bare = document.title.rstrip()
    titles = [bare, document.title, f"{bare} "] if document.abstract else [document.title]
    failures = []
    for title in dict.fromkeys(titles):
        attempt = replace(document, title=title, spans=[])
        try:
            for where, row in rows:
                with located(where):
                    _add_row(attempt, row)
        except InputError as error:
            failures.append((len(attempt.spans), error))
        else:
            return attempt
    raise max(failures, key=lambda failure: failure[0])[1]


def _add_row(document: PubTatorDocument, row: str) -> None:
    cells = [cell.strip() for cell in row.rstrip().split("\t")]
    if len(cells) < 4:
        raise InputError("a PubTator row has at least four columns with tabs between them.")
    if cells[0] != document.id:
        raise InputError(f"the row is for document {cells[0]}, but stands under {document.id}.")
    if cells[1][:1].isalpha() and len(cells) <= 5:
        document.relations += 1
    else:
        span = _span(cells, document.text)
        document.spans.append(span)
        document.unread_ids += len(set(_other_ids(cells)) - set(span.concepts))


def _other_ids(cells: list[str]) -> tuple[str, ...]:
    """In place of the type, or after the column of ids, where BC5CDR has a composite mention's parts."""
    return tuple(dict.fromkeys(each for cell in (*cells[4:5], *cells[6:]) for each in ids_in(cell)))


def _span(cells: list[str], text: str) -> LinkedSpan:
    _, first, last, quote, kind, ids = [*cells, "", ""][:6]
    if not all(re.fullmatch(r"\d{1,12}", cell) for cell in (first, last)):
        raise InputError(f"the offsets {first!r} and {last!r} are not whole numbers.")
    start, end = int(first), int(last)
    if not start < end <= len(text) or _without_quotation_marks(quote) != _without_quotation_marks(text[start:end]):
        raise InputError(misquoted(text, (start, end), quote))
    concepts = _other_ids(cells) if ids in NOT_LINKED else ids_in(ids) or split_ids(ids)
    return LinkedSpan(
        start=start,
        end=end,
        text=text[start:end],
        concepts=concepts,
        unsure=kind.startswith(UNSURE) or (ids in NOT_LINKED and not concepts),
        type=kind.removeprefix(UNSURE),
    )


def _without_quotation_marks(quote: str) -> str:
    # NCBI's training set drops them from a quote whose offsets are right.
    return re.sub(r'["\s]+', " ", quote).strip()


def write_pubtator(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    has_passages = has_links = False
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for _, of_document in groupby(passages, key=lambda passage: passage.document_key):
            first = list(islice(of_document, 3))
            for passage in chain(_with_title_joined(first), of_document):
                file.writelines(f"{line}\n" for line in _lines(passage, report))
                has_passages, has_links = True, has_links or bool(passage.spans)
    if header.tier == TIER and has_passages and not has_links:
        raise InputError(f"{path.name} would hold no checked link, and so pass for gold; choose another format.")


def _with_title_joined(passages: list[AnnotatedPassage]) -> list[AnnotatedPassage]:
    """A document that is a title and one more passage is what PubTator was made for."""
    if [passage.line for passage in passages] != [1, 2] or passages[0].text != passages[0].document.title:
        return passages
    title, abstract = passages
    spans = (*(title.spans or ()), *(shifted(span, len(title.text) + 1) for span in abstract.spans or ()))
    return [title.model_copy(update={"text": f"{title.text} {abstract.text}", "spans": spans})]


def _lines(passage: AnnotatedPassage, report: Report) -> Iterator[str]:
    name, text, title = passage.name.replace("|", "_"), BREAKS.sub(" ", passage.text), passage.document.title
    report.changed["passages with line breaks or tabs, written as spaces"] += text != passage.text
    report.changed["names with a |, written as _"] += name != passage.name
    has_title = title and text.startswith(f"{title} ") and len(text) > len(title) + 1
    yield f"{name}|t|{title if has_title else text}"
    yield f"{name}|a|{text[len(title) + 1 :] if has_title else ''}"
    for span in passage.spans or ():
        kind = UNSURE + kind_of(span) if span.unsure else kind_of(span)
        ids = "|".join(span.concepts) or "-1"
        row = f"{name}\t{span.start}\t{span.end}\t{text[span.start : span.end]}\t{kind}\t{ids}"
        yield f"{row}\t{TIER}={basis}" if (basis := basis_of(span)) else row
    yield ""
