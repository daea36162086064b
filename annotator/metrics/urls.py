from django.urls import path

from annotator.metrics import views

urlpatterns = [
    path("corpora/<int:corpus_id>/metrics/", views.metrics, name="metrics"),
    path("corpora/<int:corpus_id>/metrics/passages/", views.passages, name="metrics_passages"),
    path("corpora/<int:corpus_id>/metrics/<slug:key>.csv", views.table, name="metrics_table"),
]
