from django.urls import path

from annotator.review.sheets import views

SHEET = "corpora/<int:corpus_id>/review/sheet/"

urlpatterns = [
    path(SHEET, views.sheet, name="review_sheet"),
    path(f"{SHEET}download/", views.download, name="review_sheet_download"),
    path(f"{SHEET}jobs/<int:job_id>/", views.job, name="review_sheet_job"),
    path(f"{SHEET}jobs/<int:job_id>/apply/", views.apply, name="review_sheet_apply"),
    path(f"{SHEET}jobs/<int:job_id>/discard/", views.discard, name="review_sheet_discard"),
    path(f"{SHEET}<int:sheet_id>/take-back/", views.take_back, name="review_sheet_take_back"),
]
