from django.urls import include, path

from annotator.overview import views

in_corpus = [
    path("overview/", views.overview, name="overview"),
    path("team/<int:user_id>/", views.member, name="member"),
    path("team/<int:user_id>/checked/", views.check_member, name="check_member"),
]
urlpatterns = [path("corpora/<int:corpus_id>/", include(in_corpus))]
