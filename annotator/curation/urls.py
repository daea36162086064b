from django.urls import path

from annotator.curation import passage_views, views

urlpatterns = [
    path("corpora/<int:corpus_id>/curate/<int:number>/", passage_views.curate, name="curate"),
    path("corpora/<int:corpus_id>/disputes/", views.disputes, name="disputes"),
    path("corpora/<int:corpus_id>/disputes/concepts/", views.concepts, name="dispute_concepts"),
    path("corpora/<int:corpus_id>/disputes/<int:number>/", views.dispute, name="dispute"),
    path("corpora/<int:corpus_id>/disputes/<int:number>/<int:at>/", views.dispute, name="dispute"),
]
