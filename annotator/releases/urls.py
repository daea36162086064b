from django.urls import path

from annotator.releases import views

urlpatterns = [
    path("ontology/", views.ontology, name="ontology"),
    path("ontology/names/", views.add_names, name="add_names"),
    path("ontology/names/<str:name>", views.names_file, name="names_file"),
    path("ontology/releases/<slug:digest>/", views.preview, name="release"),
    path("corpora/<int:corpus_id>/ontology-changes/", views.changes, name="ontology_changes"),
    path("corpora/<int:corpus_id>/ontology-changes/settle/", views.settle, name="settle_change"),
    path("corpora/<int:corpus_id>/ontology-changes/follow/", views.settle_plain, name="settle_plain_changes"),
    path("corpora/<int:corpus_id>/ontology-changes/reopen/", views.reopen, name="reopen_change"),
]
