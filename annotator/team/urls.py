from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.team import joining

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="team/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("welcome/<slug:token>/", joining.first_account, name="first_account"),
]
