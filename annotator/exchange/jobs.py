"""Exports and imports that a lead starts from the browser."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import cast

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.annotations.importing import import_annotations
from annotator.exchange.annotations.report import AnnotationImportReport
from annotator.exchange.export.exporting import export_download
from annotator.exchange.export.scope import ExportOptions, ExportScope
from annotator.exchange.texts.uploads import KEPT_DAYS, Upload
from annotator.formats.annotations.registry import FORMATS
from annotator.jobs.tasks import start_job
from annotator.models import Corpus, Document, Job, User
from annotator.progress import Progress
from ontology.errors import InputError


def start_export(user: User, corpus: Corpus, options: ExportOptions) -> Job:
    old = corpus.jobs.filter(kind="export", created_at__lt=timezone.now() - timedelta(KEPT_DAYS))
    for job in old.exclude(download=""):
        shutil.rmtree(job.folder)
        Job.objects.filter(pk=job.pk).update(download="")
    what = "Export the checked tier" if options.checked else "Export"
    title = f"{what} as {FORMATS[options.format].title}{', without the text' if options.no_text else ''}"
    return start_job("export", title, user, corpus, **asdict(options))


def recent_exports(user: User, corpus: Corpus) -> Sequence[Job]:
    return list(corpus.jobs.filter(kind="export", user=user, status=Job.Status.DONE).exclude(download="")[:5])


def export_corpus(job: Job, progress: Progress) -> str:
    shutil.rmtree(job.folder)  # what a killed attempt left
    documents = Document.objects.visible().filter(corpus=job.corpus)
    done = export_download(ExportScope(documents, ExportOptions(**job.arguments), job.user), job.folder, progress)
    job.download = done.path.name
    return "\n".join([f"Wrote {job.download}:", *done.report.lines()])


def start_preview(user: User, corpus: Corpus, files: Sequence[UploadedFile], options: ImportOptions) -> Job:
    upload = Upload.receive(files, None)
    title = f"Preview annotations from {upload}"
    return start_job("preview_annotations", title, user, corpus, upload=asdict(upload), options=asdict(options))


def waiting_previews(corpus: Corpus) -> list[Job]:
    """Those whose files have been neither imported nor discarded."""
    previews = corpus.jobs.filter(kind="preview_annotations")[:50]
    return [job for job in previews if Upload.of(job).folder.exists() and import_after(job) is None]


def import_after(preview: Job) -> Job | None:
    """The job that is importing a preview's files, or has done so."""
    imports = Upload.of(preview).jobs(cast(Corpus, preview.corpus), "import_annotations")
    return next((job for job in imports if job.is_unfinished or job.status == Job.Status.DONE), None)


@transaction.atomic
def start_import(user: User, preview: Job) -> Job:
    """A second click leads to the first one's job."""
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=cast(int, preview.corpus_id))
    title = f"Import annotations from {Upload.of(preview)}"
    return import_after(preview) or start_job("import_annotations", title, user, corpus, **preview.arguments)


def discard(preview: Job) -> None:
    preview.cancel()
    if import_after(preview) is None:
        shutil.rmtree(Upload.of(preview).folder, ignore_errors=True)


def preview_upload(job: Job, progress: Progress) -> str:
    report = _import(job, progress, dry_run=True)
    readers = report.readers.values()
    shown = {
        "changes_something": report.changes_something,
        "readers": [{"account": reader.account, "sentence": str(reader)} for reader in readers],
        "counts": "\n".join(report.lines()),
        "failures": report.failures,
    }
    (job.folder / "preview.json").write_text(json.dumps(shown))
    return "\n".join([*report.summary_lines(), "To go on, open this preview from the page Import annotations."])


def import_upload(job: Job, progress: Progress) -> str:
    """The files stay until uploads are next swept, so that a job which is run again still finds them."""
    report = _import(job, progress, dry_run=False)
    if report.failures:
        progress.say("Not everything was imported; the causes are listed below.")
    return "\n".join(report.summary_lines())


def _import(job: Job, progress: Progress, dry_run: bool) -> AnnotationImportReport:
    upload, options = Upload.of(job), ImportOptions(**job.arguments["options"])
    if not upload.folder.exists():
        raise InputError("These files are no longer kept; upload them again.")
    report = import_annotations(cast(Corpus, job.corpus).name, upload.sources, options, progress, dry_run)
    if not report.files:
        raise InputError("\n".join(report.failures))
    return report
