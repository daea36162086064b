from django.urls import include, path

from annotator.corpora import documents, guideline, settings_views
from annotator.corpora.scans import views as scans

in_corpus = [
    path("documents/", documents.documents, name="documents"),
    path("documents/<int:document_id>/", documents.document, name="document"),
    path("documents/<int:document_id>/scan.jpg", scans.page, name="scan_page"),
    path("documents/<int:document_id>/scan.pdf", scans.original, name="scan_original"),
    path("passages/<int:number>/scan/", scans.place, name="scan_place"),
    path("guideline/", guideline.guideline, name="guideline"),
    path("guideline/<int:version>/", guideline.guideline, name="guideline"),
    path("guideline/edit/", guideline.edit_guideline, name="edit_guideline"),
    path("settings/", settings_views.corpus_settings, name="corpus_settings"),
    path("settings/exclusions/", settings_views.exclusions, name="exclusions"),
]
urlpatterns = [path("corpora/<int:corpus_id>/", include(in_corpus))]
