"""The one way that annotated files come in. The command and the page call `import_annotations`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from annotator import vocabulary
from annotator.datasets.intake import Intake, batches
from annotator.datasets.people import People, account_named
from annotator.datasets.placing import place
from annotator.datasets.predictions import check_run_name
from annotator.formats.annotations.parsing import Item
from annotator.formats.annotations.reading import Parcel, Reader, parcels_in
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails, Header
from annotator.formats.annotations.spool import Spool
from annotator.formats.annotations.tally import Tally
from annotator.formats.texts.names import storable
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.sources import Archives, Source
from annotator.models import Corpus, Passage
from annotator.progress import Progress, Silent
from annotator.texts.report import counted
from ontology.errors import InputError

REPORT_EVERY = 200  # passages


@dataclass(frozen=True, slots=True)
class ImportOptions:
    annotator: str = ""  # whose finished readings the files are
    run: str = ""  # or the system whose predictions they are
    encoding: str = ""
    may_admit: bool = True  # whether a named annotator who has an account becomes a member

    def check(self, corpus: Corpus | None) -> None:
        if self.annotator and self.run:
            raise InputError("The files are either an annotator's work or a system's predictions; name one of the two.")
        ReadOptions(encoding=self.encoding)
        if self.run:
            check_run_name(self.run)
        person = account_named(self.annotator) if self.annotator else None
        if person and person.is_sample:
            raise InputError(f"{person} is a model-labelled reader of the sample corpus; choose another name.")
        if person and not self.may_admit and not person.memberships.filter(corpus=corpus).exists():
            raise InputError(f"{person} is not a member of this corpus; invite them first, or choose another name.")


@dataclass(slots=True)
class Imported:
    corpus: str
    files: int = 0
    tally: Tally = field(default_factory=Tally)
    failures: list[str] = field(default_factory=list)  # a sentence for each file of which nothing was stored

    def lines(self) -> list[str]:
        read = f"Read {counted(self.files, 'file')}. New in {self.corpus}:"
        refused = ["Not imported:", *(f"  {failure}" for failure in self.failures)] if self.failures else []
        return ([read, *self.tally.lines()] if self.files else []) + refused


def import_annotations(
    corpus_name: str,
    files: Sequence[Path | Source],
    options: ImportOptions | None = None,
    progress: Progress | None = None,
) -> Imported:
    """Add what is new in files, folders and zips. A bad file adds nothing, and does not stop the others."""
    options, name = options or ImportOptions(), corpus_name.strip()
    vocabulary.current_release()
    # Whether the sample may be added to depends on the file.
    options.check(Corpus.objects.to_add_to(name, is_sample=True))
    result = Imported(name)
    result.tally.done.update(dict.fromkeys(("documents", "passages", "readings", "annotations"), 0))
    with closing(Archives()) as archives:
        reader = Reader(archives, options.encoding, lambda: _gold_texts(name))
        for parcel in parcels_in(map(_source, files), archives):
            try:
                if isinstance(parcel, InputError):
                    raise parcel
                result.tally.add(_import(parcel, reader, name, options, progress or Silent()))
                result.files += len(parcel.sources)
            except InputError as error:
                if str(error) not in result.failures[-1:]:
                    result.failures.append(str(error))
    return result


def _source(file: Path | Source) -> Source:
    return file if isinstance(file, Source) else Source(file, storable(file.absolute().name))


def _import(parcel: Parcel, reader: Reader, name: str, options: ImportOptions, progress: Progress) -> Tally:
    tally = Tally()
    with closing(Spool()) as spool:
        spool.fill(_reported(reader.read(parcel, tally), parcel.name, progress), parcel.name, tally)
        if known := Corpus.objects.to_add_to(name, spool.header.is_sample):
            if spool.header.is_sample and not known.is_sample:
                raise InputError(f"{parcel.name} holds the sample's invented text, which never enters a real corpus.")
            for batch in batches(spool):
                progress.show(f"Checking {parcel.name}", 0)
                place(known, batch, Tally(), by_text=False)
        if options.run and len(spool.header.runs) > 1:
            raise InputError(f"{parcel.name} holds several runs, which keep their own names; name no run.")
        corpus = _obtain(name, spool.header)
        people = People(corpus, options.may_admit and bool(options.annotator))
        Intake(corpus, spool, people, options.annotator, options.run, tally).store(parcel.name, progress)
    return tally


def _reported(items: Iterator[Item], name: str, progress: Progress) -> Iterator[Item]:
    for number, item in enumerate(items):
        if number % REPORT_EVERY == 0:
            progress.show(f"Reading {name}", number)
        yield item


@transaction.atomic
def _obtain(name: str, header: Header) -> Corpus:
    """A new corpus requires one reading, unless the file brings settings: its gold follows from them."""
    if len(header.corpora) != 1:
        required = min((corpus.readings_required for corpus in header.corpora), default=1)
        return Corpus.objects.obtain(name, readings_required=required, is_sample=header.is_sample)
    (record,) = header.corpora
    is_new = not Corpus.objects.filter(name=name).exists()
    corpus = Corpus.objects.obtain(name, **record.model_dump(mode="json", exclude={"name", "earlier_guidelines"}))
    for version, text in record.earlier_guidelines.items() if is_new else ():
        corpus.earlier_guidelines.create(version=version, text=text)
    return corpus


def _gold_texts(corpus_name: str) -> Iterator[AnnotatedPassage]:
    """In the order of an export."""
    rows = Passage.objects.visible().gold().filter(corpus__name=corpus_name).order_by("document", "line")
    for name, line, text in rows.values_list("document__name", "line", "text").iterator():
        yield AnnotatedPassage(document=DocumentDetails(name=name), line=line, text=text)
