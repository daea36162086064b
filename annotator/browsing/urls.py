from django.urls import include, path

from annotator.browsing import documents, guideline, home, own_annotations, search

in_corpus = [
    path("documents/", documents.documents, name="documents"),
    path("documents/<int:document_id>/", documents.document, name="document"),
    path("search/", search.text_search, name="text_search"),
    path("my-annotations/", own_annotations.my_annotations, name="my_annotations"),
    path("guideline/", guideline.guideline, name="guideline"),
    path("guideline/<int:version>/", guideline.guideline, name="guideline"),
    path("guideline/edit/", guideline.edit_guideline, name="edit_guideline"),
]
urlpatterns = [
    path("", home.home, name="home"),
    path("corpora/<int:corpus_id>/", include(in_corpus)),
]
