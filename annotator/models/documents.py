"""Documents and their details."""

from __future__ import annotations

from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef
from django.db.models.functions import Substr

from annotator.formats.texts.languages import language_name
from annotator.models.corpora import Corpus, CorpusQuerySet, Membership, Role
from annotator.models.imports import import_field
from annotator.models.passages import Passage
from annotator.models.people import User
from linking.records import DocumentText, PassageText
from ontology.errors import InputError


class DocumentQuerySet(models.QuerySet["Document"]):
    def visible(self) -> DocumentQuerySet:
        return self.filter(is_visible=True)

    def included(self) -> DocumentQuerySet:
        """Those with any passage that is not excluded."""
        return self.visible().filter(Exists(Passage.objects.included().filter(document=OuterRef("pk"))))

    def open_to(self, user: User, role: Role = Role.ANNOTATOR) -> DocumentQuerySet:
        return self.visible().filter(corpus__in=Membership.objects.of(user, role).values("corpus"))

    def selected(self, selector: str | None) -> DocumentQuerySet:
        """A corpus by its name or, failing that, the documents whose names start so; with no selector, all.

        The sample corpus is left out as soon as a real document matches.
        """
        found = self.visible().filter(corpus__is_removed=False)
        if selector and Corpus.objects.filter(name=selector).exists():
            found = found.filter(corpus__name=selector)
        elif selector:
            # `startswith` ignores case on SQLite alone.
            starting_so = found.alias(head=Substr("name", 1, len(selector))).filter(head=selector)
            if not starting_so.exists() and (corpus := Corpus.objects.named(selector)):
                found = found.filter(corpus=corpus)
            else:
                found = starting_so
        for choice in (found.filter(corpus__is_sample=False), found):
            if choice.exists():
                return choice
        names = ", ".join(Corpus.objects.filter(documents__in=self.visible()).distinct().values_list("name", flat=True))
        if not names:
            raise InputError("There are no documents yet; add some with import_corpus.")
        raise InputError(f"No document is in a corpus “{selector}” or has a name that starts so (corpora: {names}).")

    def corpora(self) -> CorpusQuerySet:
        return Corpus.objects.filter(pk__in=self.values("corpus"))


class Document(models.Model):
    corpus = models.ForeignKey(Corpus, on_delete=models.PROTECT, related_name="documents")
    name = models.CharField(max_length=255)
    title = models.TextField(blank=True)
    date = models.CharField(max_length=10, blank=True, help_text="As far as known: 1929, 1929-03 or 1929-03-16.")
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    journal = models.CharField(max_length=255, blank=True)
    pmc_id = models.CharField(max_length=20, blank=True, help_text="Such as PMC2450108.")
    source = models.TextField(blank=True)
    language = models.CharField(max_length=10, blank=True, help_text="A code such as en or sv. Empty if not known.")
    columns = models.JSONField(default=dict, blank=True, help_text="Further details, such as its author, by name.")
    column_names = models.JSONField(default=list, blank=True, help_text="Of its columns and its passages', in order.")
    edits = models.JSONField(
        default=dict, blank=True, help_text="For each detail that a lead has changed, what the imports say."
    )
    scan = models.CharField(max_length=100, blank=True, help_text="A PDF in the scans folder, named by its hash.")
    is_visible = models.BooleanField(default=False, help_text="False while its first import is under way.")
    annotation_import = import_field()

    objects = DocumentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="one_document_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def scan_path(self) -> Path | None:
        return settings.DATA_DIR / "scans" / self.scan if self.scan else None

    @property
    def language_name(self) -> str:
        return language_name(self.language)

    @property
    def shown_columns(self) -> list[tuple[str, str]]:
        """In the order of their table, which PostgreSQL does not keep."""
        return [(name, self.columns[name]) for name in self.column_names if name in self.columns]

    @property
    def has_passage_columns(self) -> bool:
        return len(self.column_names) > len(self.columns)

    @property
    def pmc_url(self) -> str:
        return f"https://pmc.ncbi.nlm.nih.gov/articles/{self.pmc_id}/" if self.pmc_id else ""

    def as_text(self) -> DocumentText:
        """Without excluded passages, whose words a suggestion's reason could otherwise quote."""
        rows = self.passages.filter(number__isnull=False, is_excluded=False).order_by("line").values_list("pk", "text")
        return DocumentText(self.name, tuple(PassageText(*row) for row in rows), self.year)
