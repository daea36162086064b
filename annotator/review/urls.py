from django.urls import path

from annotator.review import deciding_views, sssom, views
from annotator.review.differences import views as differences

urlpatterns = [
    path("corpora/<int:corpus_id>/review/", views.names, name="review"),
    path("corpora/<int:corpus_id>/review/decisions/", views.decisions, name="review_decisions"),
    path("corpora/<int:corpus_id>/review/decisions.sssom.tsv", sssom.download, name="review_sssom"),
    path(
        "corpora/<int:corpus_id>/review/decisions/<uuid:decision_key>/", views.withdraw, name="withdraw_term_decision"
    ),
    path("corpora/<int:corpus_id>/review/differences/", differences.differences, name="review_differences"),
    path("corpora/<int:corpus_id>/review/differences/settle/", differences.settle, name="settle_term"),
    path(
        "corpora/<int:corpus_id>/review/differences/gold/",
        differences.answer_contradiction,
        name="answer_contradiction",
    ),
    path("corpora/<int:corpus_id>/review/names/", deciding_views.page, name="review_names"),
    path("corpora/<int:corpus_id>/review/names/next/", deciding_views.next_names, name="review_next"),
    path("corpora/<int:corpus_id>/review/names/lines/", deciding_views.name, name="review_name"),
    path("corpora/<int:corpus_id>/review/passages/<int:number>/", deciding_views.passage, name="review_passage"),
]
