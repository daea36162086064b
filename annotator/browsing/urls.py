from django.urls import path

from annotator.browsing import home

urlpatterns = [
    path("", home.home, name="home"),
]
