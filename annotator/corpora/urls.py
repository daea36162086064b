from django.urls import include, path

from annotator.corpora import views
from annotator.corpora.assignments import views as assignments
from annotator.corpora.details import views as details
from annotator.corpora.exclusions import views as exclusions
from annotator.corpora.scans import views as scans

in_corpus = [
    path("documents/", views.documents, name="documents"),
    path("documents/<int:document_id>/", views.document, name="document"),
    path("documents/<int:document_id>/details/", details.document_details, name="document_details"),
    path("passages/<int:number>/details/", details.passage_details, name="passage_details"),
    path("documents/<int:document_id>/scan.jpg", scans.page, name="scan_page"),
    path("documents/<int:document_id>/scan.pdf", scans.original, name="scan_original"),
    path("passages/<int:number>/scan/", scans.location, name="scan_place"),
    path("guideline/", views.guideline, name="guideline"),
    path("guideline/<int:version>/", views.guideline, name="guideline"),
    path("guideline/edit/", views.edit_guideline, name="edit_guideline"),
    path("settings/", views.corpus_settings, name="corpus_settings"),
    path("settings/exclusions/", exclusions.exclusions, name="exclusions"),
    path("team/assignments/", assignments.assignments, name="assignments"),
    path("team/<int:user_id>/languages/", assignments.member_languages, name="member_languages"),
]
urlpatterns = [
    path("corpora/new/", views.new_corpus, name="new_corpus"),
    path("corpora/<int:corpus_id>/", include(in_corpus)),
]
