import pytest
from django.urls import reverse

from annotator.annotating import actions
from annotator.checking.history import standing
from annotator.gold.store import mark_outdated
from annotator.models import Annotation, GoldMention, Source
from annotator.review.differences import contradictions
from annotator.review.differences.gold import Kind
from tests.annotator.review.pages import (
    GOUT,
    MEASLES,
    TUBERCULOSIS,
    helped,
    let_review,
    make_unassisted,
    suggested,
    visit,
    words,
)
from tests.builders import annotate, read
from tests.reviewing import RIGHT, checked, decide_name, line

LINKS = {"consumption": TUBERCULOSIS}


@pytest.fixture(autouse=True)
def reviewers(corpus, expert, teammate):
    let_review(corpus, expert, teammate)


@pytest.fixture
def dispute(corpus, expert, teammate):
    texts = suggested(corpus, LINKS, "Of consumption.", "Milk consumption.")
    lines = [line(texts[0], "consumption"), line(texts[1], "consumption", is_exception=True)]
    right = decide_name(expert, corpus, "consumption", TUBERCULOSIS, lines=lines)
    return texts, right, decide_name(teammate, corpus, "consumption", TUBERCULOSIS, None)


@pytest.fixture
def gold(corpus, expert, teammate):
    def make(links, text="Of acute consumption."):
        (passage,) = suggested(corpus, LINKS, text)
        for user in (expert, teammate):
            read(user, passage, links)
        return passage

    return make


def post(client, user, route, corpus, **form):
    client.force_login(user)
    return client.post(reverse(route, args=[corpus.pk]), form, follow=True)


def keys(*decisions):
    return " ".join(str(decision.key) for decision in decisions)


def places(client, user, corpus, **query):
    found = visit(client, user, "review_differences", corpus, **query).context["contradictions"]
    return [place for rule in found.rules for place in rule.places]


def answer(client, user, place, action):
    form = {"passage": place.passage.number, "digest": place.comparison.digest, "action": action}
    return post(client, user, "answer_contradiction", place.passage.corpus, **form)


def test_the_page_and_its_buttons_are_for_curators(client, corpus, expert, outsider):
    for user, status in ((expert, 403), (outsider, 404)):
        assert visit(client, user, "review_differences", corpus).status_code == status
        assert post(client, user, "settle_term", corpus).status_code == status
        assert post(client, user, "answer_contradiction", corpus).status_code == status


@pytest.mark.parametrize("route", ["settle_term", "answer_contradiction"])
def test_a_damaged_form_is_refused(client, corpus, curator, route):
    assert "The form is damaged" in words(post(client, curator, route, corpus, seen="x", passage="x"))


def test_both_decisions_are_shown_with_their_lines_as_help(client, corpus, curator, dispute):
    page = words(visit(client, curator, "review_differences", corpus))
    assert f"Right: tuberculosis ({TUBERCULOSIS}), with 1 exception" in page
    assert "Not a disease in force meanwhile" in page
    assert "Milk consumption" in page
    assert helped(curator) == {passage.pk for passage in dispute[0]}


def test_a_line_that_is_now_unassisted_is_left_out(client, corpus, curator, dispute):
    make_unassisted(corpus, dispute[0][1])
    assert "Milk" not in words(visit(client, curator, "review_differences", corpus))


def test_decisions_without_lines_have_examples(client, corpus, curator, expert, teammate):
    suggested(corpus, LINKS, "Of consumption.")
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    decide_name(teammate, corpus, "consumption", TUBERCULOSIS, None)
    assert "Of consumption." in words(visit(client, curator, "review_differences", corpus))


def test_choosing_keeps_the_exceptions_and_a_second_press_does_nothing(client, corpus, curator, dispute):
    texts, right, wrong = dispute
    for _ in range(2):
        page = words(post(client, curator, "settle_term", corpus, decision=right.key, seen=keys(right, wrong)))
        assert "is settled" in page
        assert "No two reviewers differ" in page
    assert corpus.term_decisions.count() == 3
    assert [checked(passage) for passage in texts] == [[("consumption", TUBERCULOSIS, "seen")], []]


def test_a_choice_that_was_withdrawn_can_be_made_again(client, corpus, curator, dispute):
    _, right, wrong = dispute
    post(client, curator, "settle_term", corpus, decision=right.key, seen=keys(right, wrong))
    actions.withdraw_term_decision(curator, corpus.term_decisions.last())
    post(client, curator, "settle_term", corpus, decision=right.key, seen=keys(right, wrong))
    assert [each.user for each in standing(corpus.term_decisions.all())] == [curator]


@pytest.mark.parametrize("button", ["decision", "afresh"])
def test_a_page_left_open_settles_nothing(client, corpus, curator, lead, dispute, button):
    _, right, wrong = dispute
    decide_name(lead, corpus, "consumption", TUBERCULOSIS, GOUT, seen=[])
    page = post(client, curator, "settle_term", corpus, **{button: right.key}, seen=keys(right, wrong))
    assert "have changed since you opened the page" in words(page)
    assert corpus.term_decisions.count() == 3


def test_deciding_afresh_sets_both_aside_and_opens_the_name(client, corpus, curator, dispute):
    texts, right, wrong = dispute
    response = post(client, curator, "settle_term", corpus, afresh=right.key, seen=keys(right, wrong))
    assert response.redirect_chain[0][0].startswith(reverse("review_names", args=[corpus.pk]) + "?term=consumption")
    assert checked(texts[0]) == [("consumption", TUBERCULOSIS, "suggested")]


@pytest.mark.parametrize(
    ("links", "decided", "kind", "as_exception"),
    [
        ({"consumption": GOUT}, RIGHT, Kind.CONCEPT, [GOUT]),
        ({"consumption": ""}, RIGHT, Kind.CONCEPT, []),
        ({"acute consumption": TUBERCULOSIS}, RIGHT, Kind.SPAN, []),
        ({}, RIGHT, Kind.EXTRA, []),
        ({"consumption": TUBERCULOSIS}, None, Kind.MISSING, [TUBERCULOSIS]),
        ({"consumption": TUBERCULOSIS}, MEASLES, Kind.CONCEPT, [TUBERCULOSIS]),
    ],
)
def test_each_contradiction_is_shown_until_its_line_is_an_exception(
    client, corpus, curator, expert, gold, links, decided, kind, as_exception
):
    passage = gold(links)
    (elsewhere,) = suggested(corpus, LINKS, "Of consumption.")
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, decided, lines=[line(elsewhere, "consumption")])
    before, stored = checked(elsewhere), list(GoldMention.objects.values())
    (place,) = places(client, curator, corpus)
    assert place.comparison.kind == kind
    assert helped(curator) == {passage.pk}
    assert "is now an exception" in words(answer(client, curator, place, "except"))
    assert places(client, curator, corpus) == []
    assert [concept for _, concept, _ in checked(passage)] == as_exception
    assert checked(elsewhere) == before
    assert list(GoldMention.objects.values()) == stored


def test_agreement_and_a_suggestion_that_no_rule_reached_are_no_difference(client, corpus, curator, expert, gold):
    gold(LINKS)
    gold({}, "Milk consumption.")
    assert places(client, curator, corpus) == []
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, before="acute")
    assert places(client, curator, corpus) == []


def test_an_added_name_is_compared_too(client, corpus, curator, expert, gold):
    gold({}, "Of the evil.")
    decide_name(expert, corpus, "evil", "", GOUT, source=Source.ADDED)
    assert [place.comparison.kind for place in places(client, curator, corpus)] == [Kind.EXTRA]


def test_unsure_gold_contradicts_nothing(client, corpus, curator, expert, teammate):
    (passage,) = suggested(corpus, LINKS, "Of consumption.")
    for user in (expert, teammate):
        annotate(user, passage, "consumption", GOUT, unsure=True)
        read(user, passage)
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    assert places(client, curator, corpus) == []


def test_a_difference_that_is_left_is_not_asked_again_until_a_side_changes(client, corpus, curator, lead, expert, gold):
    gold({"consumption": GOUT})
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    (place,) = places(client, curator, corpus)
    for _ in range(2):
        assert "1 difference was left as it is" in words(answer(client, curator, place, "keep"))
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    assert places(client, lead, corpus) == []
    answer(client, curator, *places(client, curator, corpus, kept=1), "ask")
    answer(client, curator, *places(client, curator, corpus), "keep")
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, MEASLES)
    assert len(places(client, curator, corpus)) == 1
    assert "has changed there" in words(answer(client, curator, place, "except"))


def test_gold_of_an_unassisted_passage_is_neither_shown_nor_answered(client, corpus, curator, expert, gold):
    passage = gold({})
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    (place,) = places(client, curator, corpus)
    make_unassisted(corpus, passage)
    assert "There is no gold that you may see" in words(visit(client, curator, "review_differences", corpus))
    assert "changed nothing more" in words(answer(client, curator, place, "except"))


def test_gold_in_the_curators_own_queue_is_left_out(client, corpus, curator, expert, gold):
    passage = gold({})
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    corpus.memberships.filter(user=curator).update(takes_passages=True)
    annotate(curator, passage, "acute", GOUT)
    assert places(client, curator, corpus) == []


def test_outdated_gold_is_worked_out_first(client, corpus, curator, expert, gold):
    gold(LINKS)
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    Annotation.objects.update(concept=GOUT)
    mark_outdated(corpus.passages.all())
    assert [place.comparison.gold_concept for place in places(client, curator, corpus)] == [GOUT]


def test_much_gold_is_compared_a_stretch_at_a_time(client, corpus, curator, expert, gold, monkeypatch):
    monkeypatch.setattr(contradictions, "PASSAGES_A_REQUEST", 1)
    first, second = gold(LINKS), gold({})
    decide_name(expert, corpus, "consumption", TUBERCULOSIS)
    assert "Compared 1 of 2 gold passages" in words(visit(client, curator, "review_differences", corpus))
    assert [place.passage for place in places(client, curator, corpus, after=first.number)] == [second]


@pytest.mark.parametrize(("action", "concept"), [("except", GOUT), ("keep", MEASLES)])
def test_a_rule_from_a_file_of_names_is_compared_too(client, corpus, curator, gold, write_names, action, concept):
    passage = gold({"consumption": GOUT})
    (elsewhere,) = suggested(corpus, LINKS, "Of consumption.")
    path = write_names(f"name,concept\nconsumption,{MEASLES}")
    assert f"from {path.name}" in words(visit(client, curator, "review_differences", corpus))
    answer(client, curator, *places(client, curator, corpus), action)
    assert places(client, curator, corpus) == []
    assert [link[1] for each in (passage, elsewhere) for link in checked(each)] == [concept, MEASLES]


def test_a_further_exception_keeps_the_earlier_ones(client, corpus, curator, lead, expert, gold):
    first, second = gold({}), gold({})
    (milk,) = suggested(corpus, LINKS, "Milk consumption.")
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, lines=[line(milk, "consumption", is_exception=True)])
    for user, place in zip((curator, lead), places(client, curator, corpus), strict=True):
        assert "No two reviewers differ" in words(answer(client, user, place, "except"))
    assert [checked(passage) for passage in (first, second, milk)] == [[], [], []]
