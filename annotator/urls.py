"""Every route. Each part of the app keeps its own list."""

from django.urls import include, path

handler500 = "annotator.site.server.health.server_error"

urlpatterns = [
    path("", include("annotator.accounts.urls")),
    path("", include("annotator.annotating.urls")),
    path("", include("annotator.api.urls")),
    path("", include("annotator.corpora.urls")),
    path("", include("annotator.corrections.urls")),
    path("", include("annotator.curation.urls")),
    path("", include("annotator.exchange.urls")),
    path("", include("annotator.explore.urls")),
    path("", include("annotator.jobs.urls")),
    path("", include("annotator.metrics.urls")),
    path("", include("annotator.overview.urls")),
    path("", include("annotator.questions.urls")),
    path("", include("annotator.releases.urls")),
    path("", include("annotator.removal.urls")),
    path("", include("annotator.review.urls")),
    path("", include("annotator.review.sheets.urls")),
    path("", include("annotator.runs.urls")),
    path("", include("annotator.site.urls")),
]
