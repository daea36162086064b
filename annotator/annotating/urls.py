from django.urls import include, path

from annotator.annotating import endpoints, views

in_corpus = [
    path("annotate/", views.resume, name="resume"),
    path("annotate/<int:number>/", views.passage, name="passage"),
    path("annotate/<int:number>/work/", endpoints.work, name="passage_work"),
    path("annotate/<int:number>/repeats/", endpoints.same_term, name="passage_repeats"),
    path("annotate/next/", views.next_passage, name="next_passage"),
    path("annotate/go/", views.go_to_number, name="go_to_number"),
    path("annotate/files/", views.files, name="annotate_files"),
    path("annotate/search/", endpoints.search, name="annotate_search"),
    path("annotate/concept/", endpoints.concept, name="annotate_concept"),
    path("practice/", views.practice, name="practice"),
    path("practice/end/", views.end_practice, name="end_practice"),
    path("practice/<int:number>/", views.practice, name="practice"),
    path("practice/<int:number>/feedback/", views.practice_feedback, name="practice_feedback"),
]
urlpatterns = [
    path("changes/", endpoints.changes, name="changes"),
    path("corpora/<int:corpus_id>/", include(in_corpus)),
]
