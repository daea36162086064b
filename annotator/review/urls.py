from django.urls import path

from annotator.review import views

urlpatterns = [
    path("corpora/<int:corpus_id>/review/", views.names, name="review"),
]
