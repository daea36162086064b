import io
from urllib.parse import urlsplit

import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotator.accounts.links import points_at_localhost
from annotator.models import AccessLink, Role, Token, User
from tests.builders import PASSWORD, make_corpus, make_member, make_passages, read
from tests.visiting import Visitor

ACCOUNT = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD, "expertise": "doctor"}
NEW = {"new_password1": "quite another phrase", "new_password2": "quite another phrase"}


def page_after(lead, route, *args, **data):
    visitor = Visitor(lead, HTTP_HOST="localhost:8000")
    return visitor.get(visitor.send(route, *args, **data).url)


def invite(lead, corpus, role="annotator"):
    return urlsplit(page_after(lead, "team", corpus.pk, role=role, note="Dr A").context["url"]).path


def link_to(lead, corpus, user):
    return urlsplit(page_after(lead, "member_link", corpus.pk, user.pk).context["url"]).path


def test_an_invitation_tells_of_publication_and_works_once(corpus, lead):
    path, visitor = invite(lead, corpus, "curator"), Visitor()
    assert "will be published" in visitor.get(path).text
    visitor.post(path, ACCOUNT | {"is_superuser": "on", "role": "lead"})
    member = get_user(visitor).memberships.get()
    assert (member.corpus, member.role, member.user.is_superuser) == (corpus, "curator", False)
    assert Visitor().post(path, ACCOUNT | {"username": "eve"}).status_code == 410


def test_a_taken_name_is_refused_whatever_its_capitals(corpus, lead):
    assert "has this name already" in Visitor().post(invite(lead, corpus), ACCOUNT | {"username": "LEAD"}).text


def test_someone_with_an_account_joins_with_it_and_a_member_leaves_the_link_unused(corpus, lead, expert, outsider):
    path = invite(lead, corpus, "lead")
    assert "already a member" in Visitor(expert).post(path).text
    assert expert.memberships.get().role == "annotator"
    assert "will be published" in Visitor(outsider).get(path).text
    assert not corpus.memberships.filter(user=outsider).exists()
    Visitor(outsider).post(path)
    assert corpus.memberships.get(user=outsider).role == "lead"


def test_an_invitation_does_not_undo_a_deactivation(corpus, lead, expert):
    expert.memberships.update(is_active=False)
    assert "deactivated" in Visitor(expert).post(invite(lead, corpus)).text
    assert not expert.memberships.get().is_active


@pytest.mark.parametrize("end", ["expired", "withdrawn", "issuer demoted", "used as a reset"])
def test_a_dead_invitation_makes_no_account(corpus, lead, end):
    path = invite(lead, corpus)
    if end == "expired":
        AccessLink.objects.update(expires_at=timezone.now())
    elif end == "withdrawn":
        Visitor(lead).send("withdraw_invitation", corpus.pk, AccessLink.objects.get().pk)
    elif end == "issuer demoted":
        lead.memberships.update(role=Role.CURATOR)
    else:
        path = path.replace("/join/", "/reset/")
    assert Visitor().post(path, ACCOUNT).status_code == 410
    assert User.objects.count() == 1


def test_only_the_corpus_s_leads_make_and_withdraw_links(corpus, lead, curator, expert, outsider):
    invite(lead, corpus)
    link = AccessLink.objects.get()
    for user, status in ((expert, 403), (curator, 403), (outsider, 404)):
        visitor = Visitor(user)
        assert visitor.send("team", corpus.pk, role="lead").status_code == status
        assert visitor.send("member_link", corpus.pk, lead.pk).status_code == status
        assert visitor.send("withdraw_invitation", corpus.pk, link.pk).status_code == status
    elsewhere = outsider.memberships.get().corpus_id
    Visitor(outsider).send("withdraw_invitation", elsewhere, link.pk)
    assert Visitor(outsider).send("member_link", elsewhere, expert.pk).status_code == 404
    assert list(AccessLink.objects.live()) == [link]


def test_a_link_warns_of_localhost_and_uses_the_public_address(corpus, lead, settings):
    assert "points at localhost" in page_after(lead, "team", corpus.pk, role="annotator").text
    settings.PUBLIC_URL = "https://example.org"
    page = page_after(lead, "team", corpus.pk, role="annotator").text
    assert "https://example.org/join/" in page
    assert "points at localhost" not in page
    hosts = ["[::1]:8000", "127.0.0.1", "a.localhost", "192.0.2.1", "localhost.example.org"]
    assert [points_at_localhost(f"http://{host}/") for host in hosts] == [True, True, True, False, False]


def test_a_reset_works_once_and_ends_sessions_tokens_and_a_lockout(corpus, lead, expert):
    session, secret = Visitor(expert), Token.objects.issue(expert, "notebook")
    for _ in range(5):
        Visitor().send("sign_in", username="expert", password="wrong")
    replaced, path = link_to(lead, corpus, expert), link_to(lead, corpus, expert)
    assert [Visitor().post(each, NEW).status_code for each in (replaced, path, path)] == [410, 302, 410]
    assert Visitor().send("sign_in", username="expert", password=NEW["new_password1"]).status_code == 302
    assert session.open("home").status_code == 302
    assert Token.objects.find(secret) is None


@pytest.mark.parametrize("reach", ["site", "another corpus", "a deactivated membership"])
def test_a_lead_cannot_open_an_account_that_reaches_further(corpus, lead, expert, reach):
    made_before = link_to(lead, corpus, expert)
    if reach == "site":
        User.objects.filter(pk=expert.pk).update(is_superuser=True)
    else:
        make_corpus("Other").memberships.create(user=expert, is_active=reach == "another corpus")
    assert Visitor(lead).send("member_link", corpus.pk, expert.pk).status_code == 403
    assert Visitor().post(made_before, NEW).status_code == 410
    site_lead = make_member(corpus, "site", is_superuser=True)
    assert Visitor().post(link_to(site_lead, corpus, expert), NEW).status_code == 302


def test_an_imported_annotator_takes_over_their_work_but_a_sample_reader_cannot_be(corpus, lead):
    imported, sample = User.objects.create_user("ada"), User.objects.create_user("reader", is_sample=True)
    for user in (imported, sample):
        corpus.add_member(user)
    reading = read(imported, make_passages(corpus, "Gout.")[0])
    path, visitor = link_to(lead, corpus, imported), Visitor()
    assert "will be published" in visitor.get(path).text
    visitor.post(path, ACCOUNT)
    assert get_user(visitor).readings.get() == reading
    assert Visitor(lead).send("member_link", corpus.pk, sample.pk).status_code == 403


def test_a_lead_who_is_locked_out_gets_a_link_in_the_shell(lead):
    out, err = io.StringIO(), io.StringIO()
    call_command("reset_password", "Lead", stdout=out, stderr=err)
    assert "points at localhost" in err.getvalue()
    visitor = Visitor()
    visitor.post(urlsplit(out.getvalue().strip()).path, NEW)
    assert get_user(visitor) == lead
    with pytest.raises(CommandError, match=r"No account called “nobody” can sign in \(accounts: lead\)"):
        call_command("reset_password", "nobody")
