import pytest
from django.urls import reverse

from annotator.models import Corpus, Exposure
from tests.builders import make_passages, suggest
from tests.reviewing import decide_name
from tests.visiting import Visitor

GOUT = "DOID:13189"
SPAN = {"start": 7, "end": 11}


@pytest.fixture
def passage(corpus):
    (passage,) = make_passages(corpus, "He had gout <b>badly</b>.")
    suggest(passage, {"gout": GOUT})
    return passage


def passage_address(passage, **span):
    return reverse("review_passage", args=[passage.corpus_id, passage.number], query=SPAN | span)


def test_only_reviewers_are_answered(corpus, curator, expert, outsider, passage):
    pages = [reverse(route, args=[corpus.pk]) for route in ("review_names", "review_next", "review_name")]
    for user, status in ((curator, 200), (expert, 403), (outsider, 404)):
        assert {Visitor(user).get(address).status_code for address in (*pages, passage_address(passage))} == {status}


def test_a_lines_passage_is_text_and_counts_as_help(curator, passage):
    assert "&lt;b&gt;badly" in Visitor(curator).get(passage_address(passage)).text
    assert list(Exposure.objects.values_list("user", "passage")) == [(curator.pk, passage.pk)]
    assert Visitor(curator).get(passage_address(passage, end=99)).status_code == 400


def test_an_unassisted_passage_is_not_opened(corpus, curator, passage):
    Corpus.objects.filter(pk=corpus.pk).update(unassisted_share=100)
    assert Visitor(curator).get(passage_address(passage)).status_code == 404


@pytest.mark.parametrize("words", ["—", '""', "gout " * 500, "%_\\"])
def test_words_that_are_no_name_find_nothing(corpus, curator, passage, words):
    answer = Visitor(curator).get(reverse("review_name", args=[corpus.pk]), {"add": words})
    assert answer.json()["total"] == 0


def test_a_row_in_a_file_of_names_is_shown_as_the_files(corpus, curator, passage, write_names):
    write_names("name,concept\ngout,DOID:8622\n")
    answer = Visitor(curator).get(reverse("review_name", args=[corpus.pk]), {"term": "gout", "suggested": GOUT})
    (row,) = answer.json()["decisions"]
    assert (row["file"], row["suggested"], row["concept"]) == ("our-names.csv", GOUT, "DOID:8622")


def test_a_search_for_an_everyday_word_is_refused_with_the_reason(corpus, curator, passage, monkeypatch):
    monkeypatch.setattr("annotator.review.text_search.MOST_PLACES", 0)
    answer = Visitor(curator).get(reverse("review_name", args=[corpus.pk]), {"add": "badly"})
    assert (answer.status_code, "search for a longer name" in answer.json()["detail"]) == (400, True)


@pytest.mark.parametrize(("words", "status"), [("the", 400), ("Of the", 400), ("ALL", 200), ("the gout", 200)])
def test_small_words_alone_are_not_searched_for(corpus, curator, passage, words, status):
    assert Visitor(curator).get(reverse("review_name", args=[corpus.pk]), {"add": words}).status_code == status


def test_a_name_says_what_was_decided_on_the_same_words_elsewhere(corpus, curator, passage):
    (other,) = make_passages(corpus, "A gout of blood.")
    suggest(other, {"gout": "DOID:8622"}, corpus.runs.first())
    decide_name(curator, corpus, "gout", "DOID:8622", None)
    answer = Visitor(curator).get(reverse("review_name", args=[corpus.pk]), {"term": "gout", "suggested": GOUT})
    assert [each["decided"] for each in answer.json()["other_names"]] == ["Not a disease"]


def test_the_home_page_and_the_menu_lead_each_curator_to_their_part_of_review(corpus, curator, passage):
    names, differences = (f'href="{reverse(route, args=[corpus.pk])}"' for route in ("review", "review_differences"))
    assert names in Visitor(curator).get("/").text
    corpus.memberships.filter(user=curator).update(may_review=False)
    assert names not in Visitor(curator).get("/").text
    assert differences in Visitor(curator).get(reverse("documents", args=[corpus.pk])).text
