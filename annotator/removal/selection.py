"""Finding what the command names, whether it is present or has been removed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from annotator.formats.caseless import caseless
from annotator.formats.texts.names import document_name, storable
from annotator.models import AnnotationImport, Corpus, Document, Removal, Run
from annotator.removal.holders import listed
from annotator.removal.removing import set_apart
from annotator.removal.target import Target
from ontology.errors import InputError


@dataclass(frozen=True, slots=True)
class Removed:
    removal: Removal
    document: Document | None = None  # if just this one of its documents is meant

    def alone(self) -> Removal:
        """It may split the removal, so call it only when about to restore or purge."""
        removal = Removal.objects.get(pk=self.removal.pk)
        return set_apart(removal, [self.document.pk]) if self.document else removal


@dataclass(frozen=True, slots=True)
class Named:
    """What goes by one name: the present thing, and removed ones, newest first."""

    title: str
    present: Target | None
    removed: list[Removed] = field(default_factory=list)


def select(
    corpus_name: str, documents: Sequence[str], scans: Sequence[str], runs: Sequence[int], imports: Sequence[int]
) -> list[Named]:
    """With no documents, scans, runs or imports, the corpus. Raises `InputError` for a name that nothing has."""
    corpus_name = storable(corpus_name)
    documents, scans = ([_stored_name(name) for name in names] for names in (documents, scans))
    corpus, removed = _corpus_named(corpus_name.strip())
    if corpus is None and not removed:
        known = ", ".join(Corpus.objects.values_list("name", flat=True)) or "none"
        raise InputError(f"There is no corpus “{corpus_name}” (corpora: {known}).")
    if not (documents or scans or runs or imports):
        return [Named(f"The corpus “{corpus_name}”", Target(corpus) if corpus else None, list(map(Removed, removed)))]
    if corpus is None:
        raise InputError(f"The corpus “{corpus_name}” has been removed; restore it first, or purge it whole.")
    # In this order, since an import may take runs and documents with it, and a document its scan.
    return [
        *(_scan(corpus, name) for name in dict.fromkeys(scans)),
        *(_document(corpus, name) for name in dict.fromkeys(documents)),
        *(_numbered(corpus, Run, "run", Removal.Kind.RUN, number) for number in dict.fromkeys(runs)),
        *(
            _numbered(corpus, AnnotationImport, "annotation_import", Removal.Kind.IMPORT, number)
            for number in dict.fromkeys(imports)
        ),
    ]


def _stored_name(name: str) -> str:
    """An import tidies a file's name, such as the separate accents of a Mac. Other names are stored as given."""
    name = storable(name)
    return name if Document.objects.filter(name=name).exists() else document_name(name)


def _corpus_named(name: str) -> tuple[Corpus | None, list[Removal]]:
    """The present one and removed ones. Other capitals will do only if no corpus has exactly this name."""
    removals = list(Removal.objects.filter(kind=Removal.Kind.CORPUS))
    present, removed = Corpus.objects.filter(name=name).first(), [each for each in removals if each.name == name]
    if present or removed:
        return present, removed
    return Corpus.objects.named(name), [each for each in removals if caseless(each.name) == caseless(name)]


def _document(corpus: Corpus, name: str) -> Named:
    present = corpus.documents.filter(name=name)
    held = _held(corpus, Document).filter(name=name)
    if not present and not held:
        similar = list(corpus.documents.filter(name__icontains=name).values_list("name", flat=True)[:100])
        advice = f" Did you mean {listed(similar)}?" if similar else ""
        raise InputError(f"“{corpus}” has no document “{name}”.{advice}")
    title = f"The document “{name}”"
    if not present:
        _refuse_if_only_with_an_import(title, held)
    alone = held.filter(corpus__held_for__kind=Removal.Kind.DOCUMENTS)
    removed = [Removed(document.corpus.held_for, document) for document in alone]
    return Named(title, Target(corpus, documents=present) if present else None, removed)


def _scan(corpus: Corpus, name: str) -> Named:
    document = corpus.documents.filter(name=name).exclude(scan="").first()
    removed = corpus.removals.filter(kind=Removal.Kind.SCAN, document__name=name)
    if document is None and not removed:
        raise InputError(f"“{corpus}” has no document “{name}” with a scan.")
    present = Target(corpus, scan_of=document) if document else None
    return Named(f"The scan of “{name}”", present, list(map(Removed, removed)))


def _numbered(corpus: Corpus, model: Any, target_field: str, kind: Removal.Kind, number: int) -> Named:
    title = f"{kind.label} {number}"
    present = model.objects.filter(corpus=corpus, pk=number).first()
    if model is Run:
        held = _held(corpus, Run).filter(pk=number)
        _refuse_if_only_with_an_import(title, held)
        removed = [run.corpus.held_for for run in held]
    else:  # part of an import may stay removed when the rest is restored
        removed = [each for each in corpus.removals.filter(kind=kind) if each.state["annotation_import"] == number]
    if present is None and not removed:
        known = "; ".join(map(str, model.objects.filter(corpus=corpus))) or "none"
        raise InputError(f"“{corpus}” has no {kind} {number} (it has: {known}).")
    return Named(title, present and Target(corpus, **{target_field: present}), list(map(Removed, removed)))


def _held(corpus: Corpus, model: Any) -> QuerySet[Any]:
    return model.objects.filter(corpus__held_for__corpus=corpus).order_by("-corpus__held_for__at")


def _refuse_if_only_with_an_import(title: str, held: QuerySet[Any]) -> None:
    removals = [row.corpus.held_for for row in held]
    if removals and all(removal.kind == Removal.Kind.IMPORT for removal in removals):
        number = removals[0].state["annotation_import"]
        raise InputError(f"{title} was removed with import {number}; name that with --import {number}.")
