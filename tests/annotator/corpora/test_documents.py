import pytest
from lxml import html

from annotator.models import Corpus, Document, Passage
from tests.builders import annotate, change, make_passages, read, suggest
from tests.visiting import Visitor, table, texts

GOUT, MEASLES = "DOID:13189", "DOID:8622"


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, "🙂 <b>Both</b>  gout\r\nand measles.", "Second.", name="bmj.txt")[0]


def marks(user, passage, **query):
    page = Visitor(user).open("document", passage.corpus_id, passage.document_id, **query)
    return [(mark.text, mark.get("class")) for mark in html.fromstring(page.text).xpath("//p/mark")]


@pytest.mark.parametrize("route", ["documents", "explore", "my_annotations", "guideline"])
def test_pages_are_for_members_only(corpus, expert, outsider, route):
    assert [Visitor(user).open(route, corpus.pk).status_code for user in (expert, outsider, None)] == [200, 404, 302]


def test_the_list_shows_own_progress_and_filters(corpus, expert, teammate, passage):
    make_passages(corpus, "Text.", name="lancet.txt", year=1950, title="On Rickets")
    Document.objects.create(corpus=corpus, name="still being imported")
    read(expert, passage)
    read(teammate, passage)
    visitor = Visitor(expert)
    rows = [["bmj.txt", "1929", "No", "2", "1"], ["On Rickets lancet.txt", "1950", "No", "1", "0"]]
    assert table(visitor.open("documents", corpus.pk)) == rows
    assert table(visitor.open("documents", corpus.pk, q="rickets LANCET")) == rows[1:]
    assert table(visitor.open("documents", corpus.pk, year=1929)) == rows[:1]
    assert "Year: Enter a whole number" in visitor.open("documents", corpus.pk, year="old", q="\0", page="x").text


def test_a_document_of_another_corpus_is_not_found(outsider, passage):
    for corpus_id in (passage.corpus_id, outsider.memberships.get().corpus_id):
        assert Visitor(outsider).open("document", corpus_id, passage.document_id).status_code == 404


def test_the_text_stays_as_it_is_under_its_highlights(corpus, expert, passage):
    annotate(expert, passage, "gout", GOUT)
    page = html.fromstring(Visitor(expert).open("document", corpus.pk, passage.document_id).text)
    assert page.xpath("//*[@id='line-1']/p")[0].text_content() == passage.text
    assert page.xpath("//p/mark/@title") == [f"gout ({GOUT})"]


def test_highlights_are_one_s_own_until_one_may_curate_the_passage(expert, teammate, curator, lead, passage):
    annotate(expert, passage, "gout", GOUT)
    change(annotate(expert, passage, "measles", MEASLES), removed=True)
    assert marks(expert, passage) == [("gout", "mine")]
    assert marks(teammate, passage) == marks(curator, passage) == []
    read(curator, passage)
    assert marks(curator, passage) == marks(lead, passage) == [("gout", "others")]


def test_suggestions_are_shown_on_request_and_recorded(expert, teammate, passage):
    suggest(passage, {"measles": MEASLES})
    assert marks(teammate, passage) == []
    assert marks(expert, passage, suggestions=1) == [("measles", "proposed")]
    assert (read(expert, passage).saw_suggestions, read(teammate, passage).saw_suggestions) == (True, False)


@pytest.mark.parametrize("rule", [{"unassisted_share": 1}, {"suggestions": "never"}, {"namespaces": ["SYMP"]}])
def test_suggestions_follow_the_corpus_s_rules(expert, curator, passage, rule):
    suggest(passage, {"measles": MEASLES})
    Corpus.objects.update(**rule)
    assert marks(expert, passage, suggestions=1) == marks(curator, passage, suggestions=1) == []
    assert not read(expert, passage).is_assisted


def test_a_long_document_opens_at_the_page_of_a_line_in_as_many_queries(corpus, expert, passage):
    long = make_passages(corpus, *["A case of gout."] * 250)
    Passage.objects.filter(pk=long[0].pk).update(number=None)
    for each in long[101:106]:
        annotate(expert, each, "gout", GOUT)
    visitor, place = Visitor(expert), (corpus.pk, long[0].document_id)
    for line, page in ((101, "Page 1 of 3"), (102, "Page 2 of 3"), (9999, "Page 3 of 3")):
        assert page in texts(visitor.open("document", *place, line=line), "//nav/span")
    assert visitor.queries("document", *place, line=102) == visitor.queries("document", corpus.pk, passage.document_id)
