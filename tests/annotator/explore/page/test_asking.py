from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import reverse
from lxml import html

from tests.annotator.explore.page.journal import MEASLES, TB, follow, links
from tests.visiting import Visitor, texts

pytestmark = pytest.mark.usefixtures("passages")


def led_to(response):
    assert response.status_code == 302
    return parse_qs(urlsplit(response.url).query, keep_blank_values=True)


def in_the_box(response):
    return html.fromstring(response.text).xpath("//input[@name='typed']/@value")[0]


def test_the_box_replaces_the_queries_and_keeps_the_text_and_the_chart(visitor, corpus):
    current = {"q": [TB, MEASLES], "with": "milk", "name": "phthisis", "by": "decade", "since": 1890}
    sent = visitor.open("explore", corpus.pk, typed="  doid_8622 ", **current)
    assert led_to(sent) == {"q": [MEASLES], "by": ["decade"], "since": ["1890"]}


def test_comparing_adds_a_series_once_and_drops_what_is_of_one_query(visitor, corpus):
    for typed, queries in (("milk", [TB, "milk"]), (TB, [TB])):
        sent = visitor.open("explore", corpus.pk, typed=typed, compare="on", q=TB, names="on", measure="mentions")
        assert (led_to(sent)["q"], "names" in led_to(sent)) == (queries, False)
        assert visitor.get(sent.url).status_code == 200


def test_a_seventh_series_is_refused_and_the_six_are_not_lost(visitor, corpus):
    six = ["one", "two", "three", "four", "five", "six"]
    assert "Compare with" not in visitor.open("explore", corpus.pk, q=six).text
    page = visitor.open("explore", corpus.pk, typed="seven", compare="on", q=six)
    assert ("up to 6" in texts(page, "//*[@class='notice error']")[0], in_the_box(page)) == (True, "seven")
    ((_, address),) = links(page, "//a[starts-with(., 'Leave')]")
    assert parse_qs(urlsplit(address).query)["q"] == six


def test_an_empty_box_leads_to_the_start(visitor, corpus):
    page = visitor.get(reverse("explore", args=[corpus.pk]), {"typed": " ", "q": TB, "since": 1900}, follow=True)
    assert page.redirect_chain[-1][0] == reverse("explore", args=[corpus.pk])


def test_the_controls_lead_to_a_tidy_address_and_a_measure_that_makes_sense(visitor, corpus):
    sent = visitor.open("explore", corpus.pk, redraw="on", q=TB, measure="series", tier="checked", since="", series=0)
    assert led_to(sent) == {"q": [TB], "by": ["year"]}


@pytest.mark.parametrize(
    ("wrong", "said", "typed"),
    [
        ({"by": "colour"}, "no detail “colour”", ""),
        ({"in.colour": "red"}, "no detail “colour”", ""),
        ({"since": 1920, "until": 1900}, "is after the last", ""),
        ({"measure": "series"}, "needs two or more", ""),
        ({"sort": "sideways"}, "sideways", ""),
        ({"q": [TB, "category:gone"]}, "gone", "category:gone"),
        ({"q": [TB, "DOID:99999999"]}, "no concept DOID:99999999", "DOID:99999999"),
        ({"tier": "silver"}, "no tier “silver”", ""),
        ({"typed": "<b>ague OR"}, "OR needs something", "<b>ague OR"),
        ({"typed": "a\0gue"}, "not text", "ague"),
    ],
)
def test_a_wrong_address_says_why_and_offers_the_rest(visitor, corpus, wrong, said, typed):
    page = visitor.open("explore", corpus.pk, **{"q": TB} | wrong)
    assert (page.status_code, in_the_box(page)) == (400, typed)
    assert said in texts(page, "//*[@class='notice error']")[0]
    ((_, address),) = links(page, "//a[starts-with(., 'Leave')]")
    assert texts(follow(visitor, address), "//*[@class='query']/h2") == ["tuberculosis"]


def test_completions_give_the_words_and_then_the_disease(visitor, corpus):
    first, second, *_ = visitor.open("explore_completions", corpus.pk, typed="measles").json()["completions"]
    assert [(each["kind"], each["text"]) for each in (first, second)] == [("words", "measles"), ("disease", MEASLES)]


def test_an_outsider_finds_none_of_it(corpus, outsider):
    routes = [("explore",), ("explore_part", "offers"), ("explore_completions",), ("explore_passage", 1)]
    assert {Visitor(outsider).open(route, corpus.pk, *rest, q=TB).status_code for route, *rest in routes} == {404}
