from django.urls import path

from annotator.datasets import views

urlpatterns = [
    path("corpora/<int:corpus_id>/export/", views.export, name="export"),
    path("corpora/<int:corpus_id>/import/annotations/", views.upload, name="import_annotations"),
]
