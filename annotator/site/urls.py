from django.urls import path

from annotator.site.server.health import health
from annotator.site.views import home

urlpatterns = [
    path("", home, name="home"),
    path("health", health, name="health"),
    path("health/", health, name="health"),  # the last of a name is the one that `reverse` gives
]
