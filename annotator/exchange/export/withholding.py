"""An export without the text also leaves out the details, and the lines of a guideline, that give the text away."""

from collections.abc import Iterable, Iterator, Mapping

from annotator.formats.annotations.records import AnnotatedPassage, CorpusRecord, DocumentDetails, Header
from annotator.formats.annotations.without_text import quoting, without_text
from annotator.formats.report import Report
from annotator.models import Passage
from annotator.models.passages import PassageQuerySet

# A longer value of a further column may be a translation or another transcription, which no comparison would find.
LONGEST_VALUE = 200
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


class TextWithholder:
    """Takes an export's passages in their order, and checks each document's details once, against all its passages."""

    def __init__(self, header: Header, report: Report) -> None:
        self._report = report
        self._has_columns = bool(header.column_names)
        self._document_key = ("", "")
        self._details = DocumentDetails(name="")
        self._withheld_columns: set[str] = set()  # of the document's passages

    def applied_to(self, passage_id: int, passage: AnnotatedPassage) -> AnnotatedPassage:
        if passage.document_key != self._document_key:
            self._document_key = passage.document_key
            self._check_document(passage.document, Passage.objects.filter(document__passages=passage_id))
        columns = self._without(passage.columns, self._withheld_columns)
        passage = passage.model_copy(update={"document": self._details, "columns": columns})
        return without_text(passage, self._report)

    def _check_document(self, details: DocumentDetails, passages: PassageQuerySet) -> None:
        rows = passages.visible().values_list("columns", flat=True).iterator() if self._has_columns else ()
        of_passages = {pair for columns in rows for pair in columns.items()}
        short = [value for _, value in (*of_passages, *details.columns.items()) if len(value) <= LONGEST_VALUE]
        # A table's documents may be named after their titles.
        title_in_name = details.name.partition(": ")[2]
        quotes = quoting([*short, details.source, title_in_name], _texts(passages))
        if title_in_name in quotes:
            self._report.keep("names of documents that quote a passage; an import needs them", details.name)
        changes: dict[str, object] = {}
        if quoting([details.title], _texts(passages), shortest=1):
            changes["title"] = ""
        if details.source in quotes:
            changes["source"] = ""
        self._report.left_out["titles and sources that quote a passage"] += len(changes)

        def withheld(pairs: Iterable[tuple[str, str]]) -> set[str]:
            return {name for name, value in pairs if value in quotes or len(value) > LONGEST_VALUE}

        # If one value gives the text away, the others of its column are likely to, in ways that can't be seen.
        self._withheld_columns = withheld(of_passages)
        changes["columns"] = self._without(details.columns, withheld(details.columns.items()))
        self._details = details.model_copy(update=changes)

    def _without(self, columns: Mapping[str, str], names: set[str]) -> dict[str, str]:
        for name in names & columns.keys():
            self._report.left_out[f"values of the column “{name}”, which may give the text away"] += 1
        return {name: value for name, value in columns.items() if name not in names}
