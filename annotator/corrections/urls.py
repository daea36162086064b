from django.urls import include, path

from annotator.corrections import views

in_corpus = [
    path("passages/<int:number>/correct/", views.correct_passage, name="correct_passage"),
    path("corrections/", views.corrections, name="corrections"),
    path("corrections/<int:correction_id>/", views.correction, name="correction"),
    path("unplaced/<int:work_id>/", views.place_again, name="place_again"),
    path("unplaced/<int:work_id>/dismiss/", views.dismiss, name="dismiss_unplaced"),
]
urlpatterns = [path("corpora/<int:corpus_id>/", include(in_corpus))]
