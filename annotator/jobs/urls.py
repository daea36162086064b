from django.urls import path

from annotator.jobs import views

urlpatterns = [
    path("corpora/<int:corpus_id>/jobs/", views.jobs, name="jobs"),
    path("jobs/<int:job_id>/", views.job, name="job"),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="cancel_job"),
    path("jobs/<int:job_id>/restart/", views.restart, name="restart_job"),
    path("jobs/<int:job_id>/download/", views.download, name="job_download"),
]
