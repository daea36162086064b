from django.urls import path

from annotator.runs import views

urlpatterns = [
    path("corpora/<int:corpus_id>/runs/", views.runs, name="runs"),
    path("corpora/<int:corpus_id>/runs/shown/", views.show_run, name="show_run"),
    path("corpora/<int:corpus_id>/runs/<int:run_id>/", views.run, name="run"),
    path("corpora/<int:corpus_id>/runs/<int:run_id>/name/", views.rename_run, name="rename_run"),
    path("corpora/<int:corpus_id>/runs/suggestions/<int:suggestion_id>/", views.trail, name="trail"),
]
