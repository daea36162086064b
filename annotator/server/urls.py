from django.urls import path

from annotator.server.health import health

urlpatterns = [path("health", health), path("health/", health, name="health")]
