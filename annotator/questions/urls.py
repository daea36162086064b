from django.urls import include, path

from annotator.questions import views

in_corpus = [
    path("questions/", views.questions, name="questions"),
    path("questions/<uuid:annotation_id>/", views.answer, name="answer_question"),
    path("questions/replies/<int:reply_id>/", views.change_reply, name="change_reply"),
    path("notices/", views.notices, name="notices"),
    path("notices/<int:notice_id>/", views.change_notice, name="change_notice"),
]
urlpatterns = [
    path("replies/", views.my_replies, name="my_replies"),
    path("replies/<int:reply_id>/read/", views.mark_reply_read, name="mark_reply_read"),
    path("corpora/<int:corpus_id>/", include(in_corpus)),
]
