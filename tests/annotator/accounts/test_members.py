import pytest
from django.urls import reverse

from annotator.annotating import actions
from annotator.models import Annotation, Passage, Role, Token
from tests.builders import annotate, make_corpus, make_member, make_passages, read
from tests.visiting import Visitor, table

GOUT = {"gout": "DOID:13189"}


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, "A case of gout.")[0]


def test_the_team_page_counts_work_and_shows_no_label(corpus, lead, expert, passage):
    read(expert, passage, GOUT)
    actions.set_status(expert, make_passages(corpus, "???")[0], "skipped", "unreadable")
    visitor = Visitor(lead)
    page, before = visitor.open("team", corpus.pk), visitor.queries("team", corpus.pk)
    assert table(page)[0][:6] == ["expert", "Annotator", "Other", "1", "1", "1"]
    assert "gout" not in page.text
    read(make_member(corpus, "another"), passage, GOUT)
    assert "1 of 2 passages have their 2 readings" in visitor.open("team", corpus.pk).text
    assert visitor.queries("team", corpus.pk) <= before


def test_a_deactivated_member_loses_access_and_their_work_still_counts(corpus, lead, expert, teammate, passage):
    session = Visitor(expert)
    read(expert, passage, GOUT)
    Visitor(lead).send("member", corpus.pk, expert.pk, role="annotator")
    assert session.open("documents", corpus.pk).status_code == 404
    assert "deactivated your membership" in session.open("home").text
    read(teammate, passage, GOUT)
    assert Passage.objects.gold().get().gold_mentions.get().experts == 2
    Visitor(lead).send("member", corpus.pk, expert.pk, role="curator", is_active="on")
    assert session.open("documents", corpus.pk).context["membership"].curates


def test_only_a_lead_changes_members(corpus, expert, teammate, curator, outsider):
    for user, status in ((expert, 403), (teammate, 403), (curator, 403), (outsider, 404)):
        assert Visitor(user).open("team", corpus.pk).status_code == status
        assert Visitor(user).send("member", corpus.pk, expert.pk, role="lead", is_active="on").status_code == status
    assert expert.memberships.get().role == "annotator"


def test_a_lead_changes_neither_themselves_nor_a_site_lead_and_makes_none(corpus, lead, expert):
    site_lead, visitor = make_member(corpus, "site", is_superuser=True), Visitor(lead)
    for user in (lead, site_lead):
        assert visitor.send("member", corpus.pk, user.pk, role="annotator").status_code == 403
    visitor.send("member", corpus.pk, expert.pk, role="annotator", is_active="on", leads_site="on")
    expert.refresh_from_db()
    assert not expert.is_superuser
    assert corpus.memberships.filter(role=Role.LEAD, is_active=True).count() == 2


def test_a_site_lead_makes_another_who_then_leads_every_corpus(corpus, expert):
    make_corpus("Other")
    visitor = Visitor(make_member(corpus, "site", is_superuser=True))
    visitor.send("member", corpus.pk, expert.pk, role="annotator", leads_site="on")
    assert list(expert.memberships.values_list("role", "is_active")) == [("lead", True)] * 2
    visitor.send("member", corpus.pk, expert.pk, role="curator", is_active="on")
    expert.refresh_from_db()
    assert (expert.is_superuser, corpus.memberships.get(user=expert).role) == (False, "curator")


def test_a_curator_who_gives_up_their_queue_sees_labels_and_reads_assisted(corpus, curator, expert, passage):
    annotate(expert, passage, "gout", GOUT["gout"])
    assert not Annotation.objects.visible_to(curator).exists()
    Visitor(curator).send("take_passages", corpus.pk, wanted="no")
    assert Annotation.objects.visible_to(curator).exists()
    Visitor(curator).send("take_passages", corpus.pk, wanted="yes")
    assert read(curator, passage).saw_others
    assert Visitor(expert).send("take_passages", corpus.pk, wanted="no").status_code == 403


def test_a_demoted_lead_reads_assisted_what_they_could_see(corpus, lead, expert, passage):
    former = make_member(corpus, "former", Role.LEAD)
    annotate(expert, passage, "gout", GOUT["gout"])
    Visitor(lead).send("member", corpus.pk, former.pk, role="annotator", is_active="on")
    assert read(former, passage).saw_others


def test_someone_deactivated_in_their_only_corpus_gets_no_token_and_no_api(corpus, lead, expert):
    session, secret = Visitor(expert), Token.objects.issue(expert, "script")
    script = Visitor(headers={"Authorization": f"Bearer {secret}"})

    def statuses():
        linked = script.post(reverse("api:link-list"), {"text": "gout"}, "application/json")
        asked = (script.open("api:overview"), session.open("api:concept-list", q="gout"), linked)
        return {answer.status_code for answer in asked}

    Visitor(lead).send("member", corpus.pk, expert.pk, role="annotator")
    assert statuses() == {403}
    assert "no longer an active member" in script.open("api:overview").json()["detail"]
    assert session.send("tokens", name="another").status_code == 403
    assert Token.objects.count() == 1
    make_corpus("Other").add_member(expert)
    assert statuses() == {200}
