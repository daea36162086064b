"""An export without the text also leaves out the details, and the lines of a guideline, that give the text away."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from annotator.formats.annotations.header import CorpusRecord, Header
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails
from annotator.formats.annotations.without_text import SHORT_PASSAGE_WORDS, quoting, resembles, without_text, words_of
from annotator.formats.report import Report
from annotator.formats.texts.details import DETAIL_COLUMNS
from annotator.models import Decision, Passage, Revision
from annotator.models.passages import PassageQuerySet

MOST_WORDS, MOST_CHARACTERS = 12, 200  # of a further column's value
NAMES_OF_TEXT = re.compile(
    "text|ocr|transl|transcri|tradu|übersetz|översätt|original|abstract|summary|excerpt|snippet|quot|sentence"
    "|paragraph|passage|content|body|before|after",
    re.IGNORECASE,
)
OMISSION = "[…]"


def header_without_text(header: Header, report: Report) -> Header:
    corpora = tuple(_corpus_without_text(corpus, report) for corpus in header.corpora)
    # The names that a run learned are spans of gold, of any length.
    report.left_out["lists of the names that runs learned"] += sum("learned" in run.parameters for run in header.runs)
    runs = tuple(
        run.model_copy(update={"parameters": {key: value for key, value in run.parameters.items() if key != "learned"}})
        for run in header.runs
    )
    return header.model_copy(update={"has_text": False, "corpora": corpora, "runs": runs})


def _corpus_without_text(corpus: CorpusRecord, report: Report) -> CorpusRecord:
    guidelines = [corpus.guideline, *corpus.earlier_guidelines.values()]
    lines = (line for guideline in guidelines for line in guideline.split("\n"))
    quotes = quoting(lines, _texts(Passage.objects.filter(corpus__name=corpus.name)))
    report.left_out["lines of the guideline that quote a passage"] += len(quotes)

    def cut(guideline: str) -> str:
        return "\n".join(OMISSION if line in quotes else line for line in guideline.split("\n"))

    earlier = {version: cut(guideline) for version, guideline in corpus.earlier_guidelines.items()}
    return corpus.model_copy(update={"guideline": cut(corpus.guideline), "earlier_guidelines": earlier})


def _texts(passages: PassageQuerySet) -> Iterator[str]:
    """A generator, so that nothing is fetched unless it is read."""
    yield from passages.visible().values_list("text", flat=True).iterator()


class _QuotingComments:
    """Those of one document that quote any of its passages. Most documents have no comment, and need no query."""

    def __init__(self, passages: PassageQuerySet) -> None:
        self._passages = passages

    def include(self, comment: str) -> bool:
        return comment in self._found

    @cached_property
    def _found(self) -> set[str]:
        revisions = Revision.objects.filter(annotation__passage__in=self._passages)
        comments = [
            *(state.get("comment", "") for state in revisions.values_list("state", flat=True).iterator()),
            *Decision.objects.filter(passage__in=self._passages).values_list("comment", flat=True),
        ]
        return quoting(comments, _texts(self._passages))


class TextWithholder:
    """Takes an export's passages in their order, and checks each document's details once, against all its passages."""

    def __init__(self, header: Header, report: Report) -> None:
        self._report = report
        self._has_columns = bool(header.column_names)
        self._document_key = ("", "")
        self._details = DocumentDetails(name="")
        self._withheld_columns: set[str] = set()  # of the document's passages
        self._quoting_comments = _QuotingComments(Passage.objects.none())

    def applied_to(self, passage_id: int, passage: AnnotatedPassage) -> AnnotatedPassage:
        if passage.document_key != self._document_key:
            self._document_key = passage.document_key
            passages = Passage.objects.filter(document__passages=passage_id)
            self._check_document(passage.document, passages)
            self._quoting_comments = _QuotingComments(passages)
        columns = self._without(passage.columns, self._withheld_columns)
        passage = passage.model_copy(update={"document": self._details, "columns": columns})
        return without_text(passage, self._quoting_comments.include, self._report)

    def _check_document(self, details: DocumentDetails, passages: PassageQuerySet) -> None:
        of_passages: set[tuple[str, str]] = set()
        quotes: set[str] = set()
        own = [details.title, *(value for name, value in details.columns.items() if not _is_prose(name, value))]
        rows = (
            passages.visible().values_list("text", "columns").iterator() if self._has_columns or details.title else ()
        )
        for text, columns in rows:
            of_passages.update(columns.items())
            quotes.update(value for value in (*own, *columns.values()) if resembles(value, text))
        # A table's documents may be named after their titles.
        title_in_name = details.name.partition(": ")[2]
        short = (value for name, value in of_passages if not _is_prose(name, value))
        quotes |= quoting([*own, *short, details.source, title_in_name], _texts(passages))
        if len(words_of(details.title)) < SHORT_PASSAGE_WORDS:
            quotes |= quoting([details.title], _texts(passages), shortest=1)
        if title_in_name in quotes or (details.title in quotes and details.title in details.name):
            self._report.keep("names of documents that quote a passage; an import needs them", details.name)
        changes: dict[str, object] = {field: "" for field in ("title", "source") if getattr(details, field) in quotes}
        self._report.left_out["titles and sources that quote a passage"] += len(changes)

        def withheld(pairs: Iterable[tuple[str, str]]) -> set[str]:
            return {name for name, value in pairs if value in quotes or _is_prose(name, value)}

        # If one value gives the text away, the others of its column are likely to, in ways that can't be seen.
        self._withheld_columns = withheld(of_passages)
        changes["columns"] = self._without(details.columns, withheld(details.columns.items()))
        self._details = details.model_copy(update=changes)

    def _without(self, columns: Mapping[str, str], names: set[str]) -> dict[str, str]:
        for name in names & columns.keys():
            self._report.left_out[f"values of the column “{name}”, which may give the text away"] += 1
        return {name: value for name, value in columns.items() if name not in names}


def _is_prose(name: str, value: str) -> bool:
    """It may be a translation or a summary, which no comparison with the text would find."""
    if name.casefold() in DETAIL_COLUMNS:  # a row's own source may be a long credit, which must be published
        return False
    words = len(value.split())
    is_named_so = words >= SHORT_PASSAGE_WORDS and bool(NAMES_OF_TEXT.search(name))
    return is_named_so or words > MOST_WORDS or len(value) > MOST_CHARACTERS
