from django.urls import path

from annotator.scans import views

urlpatterns = [
    path("corpora/<int:corpus_id>/passages/<int:number>/scan/", views.place, name="scan_place"),
    path("corpora/<int:corpus_id>/documents/<int:document_id>/scan.jpg", views.page, name="scan_page"),
    path("corpora/<int:corpus_id>/documents/<int:document_id>/scan.pdf", views.original, name="scan_original"),
]
