from django.urls import path

from annotator.exchange.texts import views

urlpatterns = [
    path("corpora/<int:corpus_id>/import/", views.upload, name="import_texts"),
    path("corpora/<int:corpus_id>/import/<int:job_id>/", views.preview, name="import_preview"),
    path("corpora/<int:corpus_id>/import/<int:job_id>/confirm/", views.confirm, name="import_confirm"),
    path("corpora/<int:corpus_id>/import/<int:job_id>/discard/", views.discard, name="import_discard"),
]
