"""Every route. Each part of the app keeps its own list."""

from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("annotator.team.urls")),
    path("", include("annotator.browsing.urls")),
    path("", include("annotator.jobs.urls")),
    path("", include("annotator.server.urls")),
]
