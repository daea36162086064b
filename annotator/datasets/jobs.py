"""Exports and imports that a lead starts from the browser."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import cast

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from annotator.datasets.exporting import ExportOptions, export_download
from annotator.datasets.importing import ImportOptions, import_annotations
from annotator.formats.annotations.catalogue import FORMATS
from annotator.models import Corpus, Document, Job, User
from annotator.progress import Progress
from annotator.texts.uploads import KEPT_DAYS, Upload
from ontology.errors import InputError


def start_export(user: User, corpus: Corpus, options: ExportOptions) -> Job:
    old = corpus.jobs.doing(export_corpus).filter(created_at__lt=timezone.now() - timedelta(KEPT_DAYS))
    for job in old.exclude(download=""):
        shutil.rmtree(job.folder)
        Job.objects.filter(pk=job.pk).update(download="")
    return Job.objects.start(
        export_corpus, f"Export as {FORMATS[options.format].title}", user, corpus, **asdict(options)
    )


def recent_exports(user: User, corpus: Corpus) -> Sequence[Job]:
    return list(corpus.jobs.doing(export_corpus).filter(user=user, status=Job.Status.DONE).exclude(download="")[:5])


def export_corpus(job: Job, progress: Progress) -> str:
    shutil.rmtree(job.folder)  # what a killed attempt left
    documents = Document.objects.visible().filter(corpus=job.corpus)
    done = export_download(documents, job.folder, ExportOptions(**job.arguments), job.user, progress)
    job.download = done.path.name
    return "\n".join([f"Wrote {job.download}:", *done.tally.lines()])


def start_import(user: User, corpus: Corpus, files: Sequence[UploadedFile], options: ImportOptions) -> Job:
    upload = Upload.receive(files, None)
    arguments = {"upload": asdict(upload), "options": asdict(options)}
    return Job.objects.start(import_upload, f"Import annotations from {upload}", user, corpus, "default", **arguments)


def import_upload(job: Job, progress: Progress) -> str:
    """The files stay until uploads are next swept, so that a job which is run again still finds them."""
    options = ImportOptions(**job.arguments["options"])
    done = import_annotations(cast(Corpus, job.corpus).name, Upload.of(job).sources, options, progress)
    if not done.files:
        raise InputError("\n".join(done.failures))
    if done.failures:
        progress.say("Not everything was imported; the causes are listed below.")
    return "\n".join(done.lines())
