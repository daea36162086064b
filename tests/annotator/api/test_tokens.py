import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from annotator.models import Token
from tests.builders import make_corpus


def call(secret, path="/api/v1/"):
    return Client().get(path, headers={"Authorization": f"Bearer {secret}"})


def test_a_new_token_is_shown_and_only_its_hash_is_kept(client, expert):
    client.force_login(expert)
    page = client.post("/tokens/", {"name": "<b>notebook</b>"}, follow=True)
    secret = re.search(r"nsg_[\w-]+", page.text)[0]
    assert "no-store" in page["Cache-Control"]
    assert "<b>notebook" not in page.text
    assert call(secret).json()["user"] == "expert"
    assert secret not in client.get("/tokens/").text
    assert secret[4:] not in f"{list(Token.objects.values())} {[s.get_decoded() for s in Session.objects.all()]}"


def test_two_tokens_cannot_have_one_name(client, expert):
    client.force_login(expert)
    client.post("/tokens/", {"name": "notebook"})
    assert "already" in client.post("/tokens/", {"name": "notebook"}).text
    assert Token.objects.count() == 1


def test_only_its_owner_revokes_a_token_and_it_stops_at_once(client, expert, lead):
    secret = Token.objects.issue(expert, "notebook")
    revoke = f"/tokens/{Token.objects.get().pk}/revoke/"
    client.force_login(lead)
    assert client.post(revoke).status_code == 404
    assert call(secret).status_code == 200
    client.force_login(expert)
    client.post(revoke)
    assert call(secret).status_code == 401


def test_a_closed_account_has_no_working_token(expert):
    secret = Token.objects.issue(expert, "notebook")
    expert.is_active = False
    expert.save()
    assert call(secret).status_code == 401


def test_a_token_loses_a_corpus_with_its_owner(api, expert, passage):
    caller = api(expert)
    assert len(caller.rows("passages/")) == 3
    expert.memberships.update(is_active=False)
    make_corpus("Other").add_member(expert)
    assert caller.rows("passages/") == []


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer a b", "Bearer nsg_wrong", "Bearer é", "Basic YTpi"])
def test_without_a_good_token_the_answer_is_401_not_a_redirect(client, site, header):
    response = client.get("/api/v1/corpora/", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert "token" in response.json()["detail"]


def test_a_stored_hash_is_not_a_token(expert):
    Token.objects.issue(expert, "notebook")
    assert call(Token.objects.get().digest).status_code == 401


def test_a_token_opens_no_page(expert):
    assert call(Token.objects.issue(expert, "notebook"), "/tokens/").status_code == 302


def test_a_read_only_token_reads_and_links_but_changes_nothing(api, expert, passage):
    caller = api(expert, read_only=True)
    assert caller.get("passages/").status_code == 200
    assert caller.post("link/", {"text": "measles"}).status_code == 200
    refused = caller.post("readings/", {"passage": passage.pk, "status": "finished"})
    assert (refused.status_code, refused.json()) == (403, {"detail": "This token can only read."})


def test_a_session_writes_only_with_the_csrf_token(expert, passage):
    client = Client(enforce_csrf_checks=True)
    client.force_login(expert)
    assert client.get("/api/v1/passages/").status_code == 200
    sent = {"passage": passage.pk, "status": "finished"}
    assert client.post("/api/v1/readings/", sent, content_type="application/json").status_code == 403


def test_use_is_noted_without_a_write_for_every_request(expert):
    secret = Token.objects.issue(expert, "notebook")
    call(secret)
    first = Token.objects.get().used_at
    call(secret)
    assert first is not None
    assert Token.objects.get().used_at == first
