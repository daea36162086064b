from django.urls import path

from annotator.review import deciding_views, views

urlpatterns = [
    path("corpora/<int:corpus_id>/review/", views.names, name="review"),
    path("corpora/<int:corpus_id>/review/names/", deciding_views.page, name="review_names"),
    path("corpora/<int:corpus_id>/review/names/next/", deciding_views.next_names, name="review_next"),
    path("corpora/<int:corpus_id>/review/names/lines/", deciding_views.name, name="review_name"),
    path("corpora/<int:corpus_id>/review/passages/<int:number>/", deciding_views.passage, name="review_passage"),
]
