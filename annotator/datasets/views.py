from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.access import corpus_for, signed_in
from annotator.datasets.forms import ExportForm, UploadForm
from annotator.datasets.jobs import recent_exports, start_export, start_import
from annotator.formats.annotations.catalogue import FORMATS
from annotator.models import Passage, Role
from annotator.server.listening import REQUEST_LIMIT


def export(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus, user = corpus_for(request, corpus_id, Role.LEAD), signed_in(request)
    form = ExportForm(request.POST if request.method == "POST" else None, corpus=corpus)
    if form.is_valid():
        return redirect(start_export(user, corpus, form.options()))
    is_gold = Q(standing=Passage.Standing.GOLD, is_excluded=False)
    context = {
        "corpus": corpus,
        "form": form,
        "formats": FORMATS,
        "counts": corpus.passages.visible().aggregate(all=Count("pk"), gold=Count("pk", filter=is_gold)),
        "recent": recent_exports(user, corpus),
    }
    return render(request, "datasets/export.html", context)


def upload(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    is_sent = request.method == "POST" and not corpus.is_sample
    form = UploadForm(request.POST, request.FILES, corpus=corpus) if is_sent else UploadForm(corpus=corpus)
    if form.is_valid():
        return redirect(start_import(signed_in(request), corpus, form.cleaned_data["files"], form.options()))
    limits = {"most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES, "most_bytes": REQUEST_LIMIT}
    return render(request, "datasets/upload.html", {"corpus": corpus, "form": form, **limits})
