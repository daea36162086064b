import re
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session

from annotator.models import AccessLink, Token
from tests.visiting import Visitor

SECRET = re.compile(r"(?:/join/|/reset/|nsg_)([\w-]{40,})")


@pytest.fixture(params=["invitation", "reset", "token"])
def make(request, corpus, lead, expert):
    """Sends a form as it was drawn once, and gives the address of the page that follows."""
    visitor = Visitor(lead)
    page, route, typed = {
        "invitation": (("team", corpus.pk), ("team", corpus.pk), {"note": "Dr A"}),
        "reset": (("member", corpus.pk, expert.pk), ("member_link", corpus.pk, expert.pk), {}),
        "token": (("tokens",), ("tokens",), {"name": "notebook"}),
    }[request.param]
    form = visitor.form_on(*page, holding="nonce") | typed
    return visitor, lambda: visitor.send(*route, **form).url


def stored():
    return [*AccessLink.objects.values(), *Token.objects.values()]


def shown(visitor, address):
    return set(SECRET.findall(visitor.get(address, follow=True).text))


def test_the_same_form_again_shows_the_same_secret_and_stores_only_its_hash(make):
    visitor, send = make
    address = send()
    before, (secret,) = stored(), shown(visitor, address)
    assert (send(), stored(), shown(visitor, address)) == (address, before, {secret})
    assert "no-store" in visitor.get(address)["Cache-Control"]
    sessions = [session.get_decoded() for session in Session.objects.all()]
    assert secret not in f"{before} {sessions} {address} {visitor.cookies}"


def test_the_address_shows_nothing_in_another_browser_even_with_the_session(make, lead, expert):
    visitor, send = make
    address = send()
    assert not any(shown(other, address) for other in (Visitor(lead), Visitor(expert), Visitor()))
    del visitor.cookies[settings.CSRF_COOKIE_NAME]
    assert not shown(visitor, address)


def test_after_an_hour_the_secret_works_but_is_not_shown(make, monkeypatch):
    visitor, send = make
    address = send()
    monkeypatch.setattr("annotator.web.new_secrets.SHOWN_FOR", timedelta())
    assert not shown(visitor, address)
    assert AccessLink.objects.live().count() + Token.objects.live().count() == 1


def test_an_old_form_does_not_bring_back_what_was_withdrawn(make):
    visitor, send = make
    send()
    AccessLink.objects.withdraw()
    Token.objects.revoke()
    assert not shown(visitor, send())
    assert AccessLink.objects.live().count() + Token.objects.live().count() == 0


def test_an_old_form_does_not_end_the_link_that_replaced_its_own(corpus, lead, expert):
    visitor = Visitor(lead)
    for nonce in ("first", "second", "first"):
        visitor.send("member_link", corpus.pk, expert.pk, nonce=nonce)
    assert AccessLink.objects.live().get() == AccessLink.objects.latest("pk")


def test_one_form_with_other_values_invites_another_person(corpus, lead):
    visitor = Visitor(lead)
    for note in ("Dr A", "Dr B"):
        visitor.send("team", corpus.pk, role="annotator", note=note, nonce="same")
    assert AccessLink.objects.live().count() == 2
