import pytest
from django.urls import reverse

from annotator.models import Corpus, Exposure
from tests.builders import make_passages, suggest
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
    answer = Visitor(curator).get(reverse("review_name", args=[corpus.pk]), {"add": "had"})
    assert (answer.status_code, "search for a longer name" in answer.json()["detail"]) == (400, True)
