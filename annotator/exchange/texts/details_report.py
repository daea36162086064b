"""What an import of texts has to say about details: the further columns that it kept, and what it did not take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from annotator.corpora.details.imported import DetailsOutcome
from annotator.formats.records import DocumentRecord
from annotator.formats.texts import limits
from annotator.formats.texts.columns import quoted
from annotator.formats.texts.details import DETAIL_COLUMNS
from annotator.formats.texts.rows import heading

LISTED = 2 * limits.FURTHER_COLUMNS


@dataclass
class KeptColumns:
    """The dictionaries serve as ordered sets."""

    of_documents: dict[str, None] = field(default_factory=dict)
    of_passages: dict[str, None] = field(default_factory=dict)
    unknown_languages: dict[str, None] = field(default_factory=dict)

    def add_record(self, record: DocumentRecord) -> None:
        self.add_columns(record.columns)
        _add(self.of_passages, (name for passage in record.passages for name in passage.columns))

    def add_columns(self, columns: Mapping[str, str]) -> None:
        """Those of a document."""
        _add(self.of_documents, columns)
        languages = (value for name, value in columns.items() if heading(name) == DETAIL_COLUMNS["language"][0])
        _add(self.unknown_languages, (value[:40] for value in languages))

    def lines(self) -> list[str]:
        lists = {
            "Further columns kept with the documents": self.of_documents,
            "Further columns kept with the passages, as they differ from row to row": self.of_passages,
            "Not known as a language, and so kept as a further column": self.unknown_languages,
        }
        return [f"{title}: {quoted(names)}." for title, names in lists.items() if names]


def remarks_on(name: str, outcome: DetailsOutcome) -> list[str]:
    """A sentence for each reason why a stored document did not take what a file says."""
    reasons = {
        "edited on the document's page, and so not changed": outcome.edited,
        "stored with another value, which stays": outcome.differing,
        f"left out, as a document has at most {limits.FURTHER_COLUMNS} further columns": outcome.surplus,
    }
    return [f"{name}: {quoted(names)}: {reason}." for reason, names in reasons.items() if names]


def _add(listed: dict[str, None], names: Iterable[str]) -> None:
    for name in names:
        if len(listed) < LISTED:
            listed[name] = None
