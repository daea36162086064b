from django.urls import path

from annotator.site.home import home
from annotator.site.server.health import health

urlpatterns = [
    path("", home, name="home"),
    path("health", health),
    path("health/", health, name="health"),
]
