import re

import pytest
from django.urls import reverse

from annotator.models import Corpus
from tests.annotator.review.pages import GOUT, TUBERCULOSIS, helped, make_unassisted, suggested, words
from tests.reviewing import decide_name, line


@pytest.fixture
def texts(corpus, curator):
    links = {"consumption": TUBERCULOSIS, "gout": GOUT}
    found = suggested(corpus, links, "Of consumption.", "In consumption.", "Milk consumption.", "Of gout.", "Nothing.")
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=[line(found[0], "consumption")])
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, None, before="milk")
    return found


def document(client, user, passage, **query):
    client.force_login(user)
    return client.get(reverse("document", args=[passage.corpus_id, passage.document_id]), query)


def titles(response):
    return re.findall(r'<mark class="[^"]*" title="([^:]*):', response.text)


def test_each_checked_link_says_what_it_rests_on_and_is_help(client, expert, texts):
    assert titles(document(client, expert, texts[0], checked=1, suggestions=1)) == [
        "Checked, a reviewer saw this line",
        "Checked, a rule reached it",
        "Suggested, not yet checked",
    ]
    assert helped(expert) == {passage.pk for passage in texts[:4]}


def test_suggestions_stay_the_runs_own(client, expert, texts):
    assert titles(document(client, expert, texts[0], suggestions=1)) == ["Suggested"] * 4


def test_an_unassisted_passage_has_no_checked_links_for_an_annotator(client, corpus, expert, texts):
    make_unassisted(corpus, texts[1])
    response = document(client, expert, texts[0], checked=1)
    assert "Checked, a rule reached it" not in titles(response)
    assert "any checked links for it are withheld" in words(response)
    assert texts[1].pk not in helped(expert)


def test_a_corpus_that_shows_no_suggestions_shows_no_checked_links(client, corpus, expert, outsider, texts):
    Corpus.objects.update(suggestions=Corpus.Suggestions.NEVER)
    assert titles(document(client, expert, texts[0], checked=1)) == []
    assert helped(expert) == set()
    assert "checked links" not in words(client.get(texts[0].get_absolute_url()))
    assert document(client, outsider, texts[0], checked=1).status_code == 404


def test_the_passage_page_leads_to_them(client, expert, texts):
    client.force_login(expert)
    assert "See its checked links" in words(client.get(texts[0].get_absolute_url()))
