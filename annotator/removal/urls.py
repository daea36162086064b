from django.urls import include, path

from annotator.removal import views

in_corpus = [
    path("removed/", views.removed, name="removed"),
    path("remove/", views.remove_corpus, name="remove_corpus"),
    path("remove/choose/", views.choose_documents, name="choose_documents"),
    path("remove/documents/", views.remove_documents, name="remove_documents"),
    path("documents/<int:document_id>/remove-scan/", views.remove_scan, name="remove_scan"),
    path("runs/<int:run_id>/remove/", views.remove_run, name="remove_run"),
    path("remove/imports/<int:import_id>/", views.remove_import, name="remove_import"),
]
urlpatterns = [
    path("corpora/<int:corpus_id>/", include(in_corpus)),
    path("removals/<int:removal_id>/finish/", views.finish, name="finish_removal"),
    path("removals/<int:removal_id>/restore/", views.restore, name="restore_removal"),
    path("removals/<int:removal_id>/purge/", views.purge, name="purge_removal"),
]
