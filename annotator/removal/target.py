"""What a lead asks to remove."""

from dataclasses import dataclass

from annotator.formats.report import counted
from annotator.models import AnnotationImport, Corpus, Document, Removal, Run
from annotator.models.documents import DocumentQuerySet
from annotator.removal.holders import NAMES_LISTED, listed


@dataclass(frozen=True, slots=True)
class Target:
    """The whole corpus, unless one other field is given."""

    corpus: Corpus
    documents: DocumentQuerySet | None = None
    scan_of: Document | None = None
    run: Run | None = None
    annotation_import: AnnotationImport | None = None

    @property
    def kind(self) -> Removal.Kind:
        if self.documents is not None:
            return Removal.Kind.DOCUMENTS
        if self.scan_of:
            return Removal.Kind.SCAN
        if self.run:
            return Removal.Kind.RUN
        return Removal.Kind.IMPORT if self.annotation_import else Removal.Kind.CORPUS

    @property
    def is_a_part(self) -> bool:
        return self.kind != Removal.Kind.CORPUS

    @property
    def name(self) -> str:
        if self.documents is not None:
            return name_of_documents(self.documents)
        return str(self.scan_of or self.run or self.annotation_import or self.corpus)

    @property
    def title(self) -> str:
        return title_of(self.kind, self.name, 0 if self.documents is None else self.documents.count())


def name_of_documents(documents: DocumentQuerySet) -> str:
    names = documents.order_by("pk").values_list("name", flat=True)[:NAMES_LISTED]
    return listed(list(names), documents.count())


def title_of(kind: str, name: str, documents: int) -> str:
    """As it stands in a sentence."""
    if kind == Removal.Kind.DOCUMENTS:
        return f"{counted(documents, 'document')} ({name})" if documents > 1 else f"the document “{name}”"
    if kind == Removal.Kind.SCAN:
        return f"the scan of “{name}”"
    return f"the corpus “{name}”" if kind == Removal.Kind.CORPUS else f"“{name}”"


def title_of_removal(removal: Removal) -> str:
    title = title_of(removal.kind, removal.name, Document.objects.filter(corpus=removal.holder_id).count())
    return f"the rest of {title}" if removal.state.get("is_remainder") else title
