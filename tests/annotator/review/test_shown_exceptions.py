"""An exception is someone's judgement on one passage, so who is shown it matters."""

import pytest
from django.urls import reverse

from annotator.annotating import actions
from annotator.models import Exposure, Help
from annotator.review.differences.contradictions import contradictions, make_exception
from tests.annotator.review.pages import GOUT, TUBERCULOSIS, let_review, suggested
from tests.builders import read
from tests.reviewing import checked, decide_name, line

ROUTES = ["document", "checked links", "concordance", "deciding", "decisions", "lines"]


@pytest.fixture
def passage(corpus, expert):
    corpus.unassisted_share, corpus.readings_required = 0, 1
    corpus.save()
    let_review(corpus, expert)
    return suggested(corpus, {"consumption": TUBERCULOSIS}, "Of consumption.")[0]


@pytest.fixture
def from_gold(corpus, passage, teammate, curator):
    read(teammate, passage, {"consumption": GOUT})
    decide_name(curator, corpus, "consumption", TUBERCULOSIS)
    member = corpus.memberships.get(user=curator)
    make_exception(member, contradictions(member).rules[0].places[0].comparison)


def shown(client, user, passage, route):
    corpus = passage.corpus
    name = {"term": "consumption", "suggested": TUBERCULOSIS}
    concordance = {"corpus": corpus.pk, "text": "consumption", "suggested": TUBERCULOSIS}
    address, query = {
        "document": (reverse("document", args=[corpus.pk, passage.document_id]), {"checked": 1}),
        "checked links": ("/api/v1/checked-links/", {"passage": passage.pk}),
        "concordance": ("/api/v1/concordance/", concordance),
        "deciding": (reverse("review_name", args=[corpus.pk]), name),
        "decisions": (reverse("review_decisions", args=[corpus.pk]), {}),
        "lines": (f"/api/v1/term-decisions/{corpus.term_decisions.last().pk}/lines/", {}),
    }[route]
    client.force_login(user)
    response = client.get(address, query)
    assert response.status_code == 200
    return response.text


def kinds(user):
    return set(Exposure.objects.filter(user=user).values_list("kind", flat=True))


@pytest.mark.parametrize("route", ROUTES)
def test_only_those_who_may_see_gold_see_an_exception_from_it(client, passage, from_gold, expert, lead, route):
    assert GOUT not in shown(client, expert, passage, route)
    assert Help.OTHERS not in kinds(expert)
    assert GOUT in shown(client, lead, passage, route)


def test_it_stays_hidden_when_a_later_decision_repeats_it(client, corpus, passage, from_gold, expert, lead):
    decide_name(lead, corpus, "consumption", TUBERCULOSIS, lines=[unticked(passage)])
    assert GOUT not in shown(client, expert, passage, "deciding")


def test_a_reviewer_who_was_not_shown_it_does_not_tick_it_away(corpus, passage, from_gold, expert):
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, lines=[line(passage, "consumption")])
    assert checked(passage) == [("consumption", GOUT, "seen")]


def unticked(passage):
    return line(passage, "consumption", is_exception=True, concept=GOUT)


@pytest.mark.parametrize("route", ROUTES)
def test_another_reviewers_exception_is_recorded_as_their_label(client, corpus, passage, expert, curator, route):
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=[unticked(passage)])
    for user in (expert, curator):
        assert GOUT in shown(client, user, passage, route)
    assert (kinds(expert), kinds(curator)) == ({Help.SUGGESTIONS, Help.OTHERS}, {Help.SUGGESTIONS})


def test_an_exception_that_a_curator_upheld_is_not_hidden(client, corpus, passage, expert, curator, lead):
    first = decide_name(lead, corpus, "consumption", TUBERCULOSIS, lines=[unticked(passage)])
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=[line(passage, "consumption")])
    actions.settle_term(curator, first)
    assert GOUT in shown(client, expert, passage, "checked links")


def test_that_a_decision_took_a_suggestion_away_is_help(client, corpus, passage, expert, curator):
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, None)
    shown(client, expert, passage, "checked links")
    assert kinds(expert) == {Help.SUGGESTIONS}
