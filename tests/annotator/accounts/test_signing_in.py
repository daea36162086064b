from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth import get_user
from django.db.models import F

from annotator.accounts.links import first_account_path
from annotator.models import User
from tests.builders import PASSWORD
from tests.visiting import Visitor

ACCOUNT = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD, "expertise": "historian"}


def sign_in(name="expert", password=PASSWORD, address="192.0.2.1", **headers):
    return Visitor(REMOTE_ADDR=address, **headers).send("sign_in", username=name, password=password).status_code


def test_the_first_account_leads_every_corpus_and_spends_every_link(corpus):
    first, second, visitor = first_account_path(), first_account_path(), Visitor()
    assert "no account yet" in visitor.open("sign_in").text
    assert "will be published" in visitor.get(first).text
    assert visitor.post(first, ACCOUNT).url == "/"
    user = get_user(visitor)
    assert (user.is_superuser, user.expertise, user.memberships.get().role) == (True, "historian", "lead")
    assert [Visitor().post(path, ACCOUNT | {"username": "eve"}).status_code for path in (first, second)] == [410, 410]
    assert first_account_path() is None


@pytest.mark.parametrize(
    "mistake", [{"password2": "another"}, {"password1": "password", "password2": "password"}, {"expertise": ""}]
)
def test_a_mistake_leaves_the_link_usable(site, mistake):
    path = first_account_path()
    assert "errorlist" in Visitor().post(path, ACCOUNT | mistake).text
    assert not User.objects.exists()
    assert Visitor().post(path, ACCOUNT).status_code == 302


def test_signing_in_ignores_capitals_and_goes_on_only_within_the_site(expert):
    visitor = Visitor()
    assert visitor.open("profile").url == "/sign-in/?next=/profile/"
    assert visitor.send("sign_in", username=" Expert ", password=PASSWORD, next="/profile/").url == "/profile/"
    assert visitor.send("sign_in", username="expert", password=PASSWORD, next="https://example.org/").url == "/"


def test_five_wrong_passwords_lock_one_name_at_one_address_for_a_while(expert, teammate):
    spellings = ["expert", "Expert", "EXPERT", "eXpert", "expert"]
    assert [sign_in(name, "wrong") for name in spellings] == [200, 200, 200, 200, 429]
    assert sign_in() == sign_in(HTTP_X_FORWARDED_FOR="192.0.2.9") == 429
    assert "15 minutes" in Visitor(REMOTE_ADDR="192.0.2.1").send("sign_in", username="expert", password="x").text
    assert sign_in("teammate") == sign_in(address="192.0.2.2") == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=15))
    assert sign_in() == 302


def test_signing_in_forgets_earlier_mistakes(expert):
    for _ in range(2):
        assert [sign_in(password=password) for password in (*"abcd", PASSWORD)] == [200, 200, 200, 200, 302]


def test_the_profile_changes_expertise_and_nothing_else(expert):
    Visitor(expert).send("profile", expertise="doctor", is_superuser="on", username="root")
    expert.refresh_from_db()
    assert (expert.expertise, expert.is_superuser, expert.username) == ("doctor", False, "expert")


def test_changing_the_password_needs_the_present_one_and_ends_other_sessions(expert):
    here, there = Visitor(expert), Visitor(expert)
    new = {"new_password1": "quite another phrase", "new_password2": "quite another phrase"}
    assert here.send("change_password", old_password="wrong", **new).status_code == 200
    assert here.send("change_password", old_password=PASSWORD, **new).status_code == 302
    assert (here.open("home").status_code, there.open("home").status_code) == (200, 302)
