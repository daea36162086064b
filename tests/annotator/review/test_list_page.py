import pytest
from django.urls import reverse

from annotator.checking import index
from annotator.models import DroppedCandidate, Membership
from annotator.review import views
from tests.annotator.review.pages import GOUT, TUBERCULOSIS, let_review, make_unassisted, suggested, visit, words
from tests.reviewing import decide_name


@pytest.fixture
def texts(corpus):
    early = suggested(corpus, {"phthisis": TUBERCULOSIS}, "Of phthisis.", "A phthisis ward.", confidence=0.6, year=1850)
    return [*early, *suggested(corpus, {"gout": GOUT}, "Of gout.", year=1900, language="en")]


def listed(response):
    return [row.listed.text for row in response.context["rows"]]


@pytest.mark.parametrize("route", ["review", "review_decisions"])
def test_only_reviewers_have_the_pages(client, corpus, curator, expert, teammate, outsider, route):
    let_review(corpus, teammate)
    statuses = [visit(client, user, route, corpus).status_code for user in (curator, teammate, expert, outsider)]
    assert statuses == [200, 200, 403, 404]


def test_only_reviewers_have_the_menu_item_and_only_curators_the_differences(client, corpus, expert, teammate):
    let_review(corpus, teammate)
    link = f'href="{reverse("review", args=[corpus.pk])}"'
    assert link not in visit(client, expert, "documents", corpus).text
    assert link in visit(client, teammate, "documents", corpus).text
    assert "Differences" not in words(visit(client, teammate, "review", corpus))


def test_the_list_says_what_is_checked_and_what_the_next_decisions_add(client, corpus, curator, texts):
    assert listed(visit(client, curator, "review", corpus)) == ["phthisis", "gout"]
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS, flags={"": "historical"})
    page = words(visit(client, curator, "review", corpus, state="all"))
    assert "66% checked: 2 of 3 suggestions" in page
    assert "would check 1 more, making 100%" in page
    assert f"Right: tuberculosis ({TUBERCULOSIS}); historical" in page


def test_unassisted_passages_are_not_counted_and_the_page_says_so(client, corpus, curator, texts):
    make_unassisted(corpus, texts[2])
    response = visit(client, curator, "review", corpus)
    assert listed(response) == ["phthisis"]
    assert "0 of 2 suggestions" in words(response)
    assert "those that are read unassisted" in words(response)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "PHTHISIS"}, ["phthisis"]),
        ({"concept": "Gout"}, ["gout"]),
        ({"concept": "doid_399"}, ["phthisis"]),
        ({"until": 1870}, ["phthisis"]),
        ({"language": "en"}, ["gout"]),
        ({"language": "unknown"}, ["phthisis"]),
        ({"flag": "obsolete"}, []),
        ({"state": "decided"}, []),
        ({"found": "dropped"}, []),
    ],
)
def test_filters(client, corpus, curator, texts, query, names):
    assert listed(visit(client, curator, "review", corpus, **query)) == names


def test_a_wrong_filter_is_named(client, corpus, curator, texts):
    page = words(visit(client, curator, "review", corpus, concept="zzzz", since=1900, until=1800))
    assert "no concept with the name or id “zzzz”" in page
    assert "1800 is before 1900" in page


def test_reviewing_starts_with_the_filter(client, corpus, curator, texts):
    address = reverse("review_names", args=[corpus.pk])
    assert f'href="{address}?concept=DOID%3A13189"' in visit(client, curator, "review", corpus, concept="gout").text


@pytest.mark.parametrize(("page", "names"), [("2", ["gout"]), ("9" * 30, ["gout"]), ("x", ["phthisis"])])
def test_a_page_past_the_end_gives_the_last(client, corpus, curator, texts, monkeypatch, page, names):
    monkeypatch.setattr(views, "NAMES_A_PAGE", 1)
    assert listed(visit(client, curator, "review", corpus, page=page)) == names


def test_a_corpus_with_no_run_says_so(client, corpus, curator, lead):
    assert "A lead can start a run" in words(visit(client, curator, "review", corpus))
    assert "Start a run" in words(visit(client, lead, "review", corpus))


def test_a_run_without_dropped_candidates_says_so(client, corpus, curator, texts):
    assert "kept no candidates" in words(visit(client, curator, "review", corpus))


def test_a_dropped_candidate_is_marked(client, corpus, curator, texts):
    span = {"start": 11, "end": 15, "text": "ward", "concept": GOUT, "confidence": 0.2}
    DroppedCandidate.objects.create(run=corpus.runs.get(), passage=texts[1], **span)
    page = words(visit(client, curator, "review", corpus, found="dropped"))
    assert "ward dropped" in page
    assert "kept no candidates" not in page


def test_the_page_waits_while_the_names_are_prepared(client, corpus, curator, texts, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(index, "prepare", lambda *_: index.Preparation(False, False, percent=40))
        assert "40%" in words(visit(client, curator, "review", corpus))
    assert client.get(reverse("review", args=[corpus.pk]), headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_the_lead_chooses_who_reviews(client, corpus, lead, expert, curator):
    def choose(user, role, answer):
        client.force_login(lead)
        client.post(
            reverse("member", args=[corpus.pk, user.pk]), {"role": role, "is_active": "on", "may_review": answer}
        )
        return Membership.objects.get(user=user).reviews

    assert choose(expert, "annotator", "True")
    assert not choose(expert, "annotator", "")
    assert not choose(curator, "curator", "False")
    assert choose(curator, "curator", "")


def test_a_form_left_open_does_not_undo_who_reviews(client, corpus, lead, expert):
    client.force_login(lead)
    address = reverse("member", args=[corpus.pk, expert.pk])
    shown = client.get(address).context["form"].fields["shown"].initial
    let_review(corpus, expert)
    client.post(address, {"role": "curator", "is_active": "on", "may_review": "", "shown": shown})
    assert Membership.objects.get(user=expert).may_review is True


def test_a_text_search_offers_reviewers_to_add_the_name(client, corpus, curator, expert, texts):
    assert "Add “king's evil” as a name" in words(visit(client, curator, "explore", corpus, q='"king\'s evil" milk'))
    assert "as a name" not in words(visit(client, expert, "explore", corpus, q="evil"))


def test_the_overview_has_the_share_checked_and_the_names_in_dispute(client, corpus, lead, curator, texts):
    decide_name(curator, corpus, "gout", GOUT)
    decide_name(lead, corpus, "gout", GOUT, None)
    index.prepare(corpus)
    page = words(visit(client, lead, "overview", corpus))
    assert "Reviewers differ on 1 name." in page
    assert "33% checked: 1 of 3 suggestions" in page
