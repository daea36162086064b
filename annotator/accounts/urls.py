from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotator.accounts import link_views, views

in_corpus = [
    path("team/", views.team, name="team"),
    path("team/invitations/<int:link_id>/withdraw/", views.withdraw_invitation, name="withdraw_invitation"),
    path("team/links/<slug:ticket>/", link_views.new_link, name="new_link"),
    path("team/<int:user_id>/link/", views.member_link, name="member_link"),
    path("take-passages/", views.take_passages, name="take_passages"),
]
urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("welcome/<slug:token>/", views.use_link, {"kind": "first_account"}, name="first_account"),
    path("join/<slug:token>/", views.use_link, {"kind": "invitation"}, name="invitation"),
    path("reset/<slug:token>/", views.use_link, {"kind": "reset"}, name="reset"),
    path("profile/", views.profile, name="profile"),
    path("profile/password/", views.change_password, name="change_password"),
    path("corpora/<int:corpus_id>/", include(in_corpus)),
]
