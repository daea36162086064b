from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotator.team import account_pages, joining, settings_pages, team_pages

in_corpus = [
    path("team/", team_pages.team, name="team"),
    path("team/invitations/<int:link_id>/withdraw/", team_pages.withdraw_invitation, name="withdraw_invitation"),
    path("team/<int:user_id>/", team_pages.member, name="member"),
    path("team/<int:user_id>/link/", team_pages.member_link, name="member_link"),
    path("settings/", settings_pages.corpus_settings, name="corpus_settings"),
    path("settings/exclusions/", settings_pages.exclusions, name="exclusions"),
    path("take-passages/", account_pages.take_passages, name="take_passages"),
]
urlpatterns = [
    path("sign-in/", account_pages.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("welcome/<slug:token>/", joining.first_account, name="first_account"),
    path("join/<slug:token>/", joining.invitation, name="invitation"),
    path("reset/<slug:token>/", joining.reset, name="reset"),
    path("profile/", account_pages.profile, name="profile"),
    path("profile/password/", account_pages.change_password, name="change_password"),
    path("corpora/<int:corpus_id>/", include(in_corpus)),
]
