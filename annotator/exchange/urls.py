from django.urls import include, path

from annotator.exchange import views

of_a_preview = [
    path("", views.preview, name="annotations_preview"),
    path("confirm/", views.confirm, name="annotations_confirm"),
    path("discard/", views.discard, name="annotations_discard"),
]

urlpatterns = [
    path("", include("annotator.exchange.texts.urls")),
    path("corpora/<int:corpus_id>/export/", views.export, name="export"),
    path("corpora/<int:corpus_id>/import/annotations/", views.upload, name="import_annotations"),
    path("corpora/<int:corpus_id>/import/annotations/<int:job_id>/", include(of_a_preview)),
]
