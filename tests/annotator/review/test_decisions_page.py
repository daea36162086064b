import pytest
from django.urls import reverse

from annotator.checking.records import Judgement, Name
from annotator.models import Exposure
from annotator.review.descriptions import judgement_in_words
from tests.annotator.review.pages import (
    GOUT,
    TUBERCULOSIS,
    helped,
    let_review,
    make_unassisted,
    suggested,
    visit,
    words,
)
from tests.reviewing import checked, decide_name, line


@pytest.fixture
def texts(corpus, expert, teammate):
    let_review(corpus, expert, teammate)
    return suggested(
        corpus, {"consumption": TUBERCULOSIS, "gout": GOUT}, "Of consumption.", "Milk consumption.", "Of gout."
    )


def press(client, user, decision, **form):
    client.force_login(user)
    return client.post(reverse("withdraw_term_decision", args=[decision.corpus_id, decision.key]), form)


@pytest.mark.parametrize(
    ("judgement", "expected"),
    [
        (Judgement("none"), "Not a disease"),
        (Judgement("link"), "A disease with no suitable concept"),
        (Judgement("link", "B", broader=True), "Linked to gout (B); the concept is broader than the name"),
        (Judgement("link", "A", {"podagra": "obsolete"}), "Right: gout (A); “podagra” is obsolete"),
        (Judgement("link", "A", words_before=2), "Right: gout (A); the span takes in 2 words before it"),
        (Judgement("link", "A", words_after=-1), "Right: gout (A); the span leaves out its last word"),
    ],
)
def test_a_judgement_in_words(judgement, expected):
    assert judgement_in_words(Name("gout", "suggested", "A"), judgement, "gout") == expected


def test_a_name_has_its_history_newest_first(client, corpus, expert, teammate, texts):
    decide_name(expert, corpus, "gout", GOUT, None)
    decide_name(expert, corpus, "gout", GOUT, comment="<b>Surely</b>")
    decide_name(teammate, corpus, "gout", GOUT, TUBERCULOSIS)
    decide_name(None, corpus, "consumption", TUBERCULOSIS, None, before="milk")
    response = visit(client, expert, "review_decisions", corpus)
    part, gout = response.context["histories"]
    assert part.part == "after “milk”"
    assert [(each.status, each.may_withdraw) for each in gout.decisions] == [
        ("in force", False),
        ("differs", True),
        ("replaced", True),
    ]
    assert "The command line" in words(response)
    assert "&lt;b&gt;Surely" in response.text


def test_decisions_are_filtered_by_reviewer_and_words(client, corpus, expert, texts):
    decide_name(expert, corpus, "gout", GOUT)
    decide_name(None, corpus, "consumption", TUBERCULOSIS)

    def found(**query):
        return [each.text for each in visit(client, expert, "review_decisions", corpus, **query).context["histories"]]

    assert found(reviewer=expert.pk) == found(q="GOUT") == ["gout"]
    assert found(reviewer="none") == found(q="tuberculosis") == ["consumption"]
    assert found(q="%") == []


def test_exceptions_are_quoted_as_help_and_never_from_an_unassisted_passage(client, corpus, expert, teammate, texts):
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, lines=[line(texts[1], "consumption", is_exception=True)])
    assert "Milk consumption" in words(visit(client, teammate, "review_decisions", corpus))
    assert helped(teammate) == {texts[1].pk}
    Exposure.objects.all().delete()
    make_unassisted(corpus, texts[1])
    page = words(visit(client, teammate, "review_decisions", corpus))
    assert "Milk" not in page
    assert "1 exception" not in page
    assert helped(teammate) == set()


def test_a_reviewer_withdraws_their_own_and_restores_it(client, corpus, expert, texts):
    decision = decide_name(expert, corpus, "gout", GOUT, None)
    for _ in range(2):
        press(client, expert, decision)
        assert checked(texts[2]) == [("gout", GOUT, "suggested")]
    for _ in range(2):
        press(client, expert, decision, restore="")
        assert checked(texts[2]) == []


def test_only_a_curator_withdraws_anothers_and_its_author_cannot_restore_it(
    client, corpus, expert, teammate, curator, outsider, texts
):
    decision = decide_name(expert, corpus, "gout", GOUT, None)
    assert [press(client, user, decision).status_code for user in (teammate, outsider, curator)] == [403, 404, 302]
    assert "Restore" not in words(visit(client, expert, "review_decisions", corpus))
    assert press(client, expert, decision, restore="").status_code == 403
    assert checked(texts[2]) == [("gout", GOUT, "suggested")]


def test_rules_from_files_of_names_are_listed_with_their_file(client, corpus, expert, texts, write_names):
    path = write_names(f"name,concept\nheaves,{GOUT}\ngout,{GOUT}")
    assert "files of names make 2 rules" in words(visit(client, expert, "review_decisions", corpus))
    page = words(visit(client, expert, "review_decisions", corpus, reviewer="files", q="Heaves"))
    assert page.count(path.name) == 1
    assert "Withdraw" not in page
    assert f"from {path.name}" in words(visit(client, expert, "review", corpus, state="decided"))
