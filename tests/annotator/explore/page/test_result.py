import pytest

from annotator.checking.index import BeingPrepared, Preparation
from annotator.counting import line_order
from annotator.explore.page import numbers, views
from annotator.models import Corpus, Exposure, Passage, Reading
from tests.annotator.explore.page.journal import MEASLES, TB, follow, links
from tests.builders import make_passages
from tests.visiting import Visitor, table, texts

HITS = "//*[@class='kwic']//*[@class='found']"


def totals(page):
    return texts(page, "//*[@class='query']/p")


def test_a_disease_has_its_total_its_tier_and_its_lines(visitor, corpus, passages):
    page = visitor.open("explore", corpus.pk, q=TB)
    assert totals(page) == totals(visitor.open("explore", corpus.pk, q=TB, names="on"))
    assert totals(page) == ["disease 5 hits in 4 passages"]
    assert texts(page, "//*[@id='tier-note']/b") == ["Tier: checked"]
    assert texts(page, HITS) == ["phthisis", "consumption", "phthisis", "tuberculosis", "tuberculosis"]


def test_the_lines_are_those_of_the_chosen_series(visitor, corpus, passages):
    for series, first in (("1", "milk"), ("0", "measles"), ("7", "measles"), ("x", "measles")):
        assert texts(visitor.open("explore", corpus.pk, q=[MEASLES, "milk"], series=series), HITS)[0] == first


def test_the_table_gives_each_denominator(visitor, corpus, passages):
    make_passages(corpus, "No run has seen this milk.", year=1930)
    assert table(visitor.open("explore_part", corpus.pk, "table", q=[TB, "milk"])) == [
        ["1885", "13", "2", "1,538.5", "13", "1", "769.2"],
        ["1900", "11", "2", "1,818.2", "11", "1", "909.1"],
        ["1920", "6", "1", "1,666.7", "6", "0", "0"],
        ["1930", "0", "–", "–", "6", "1", "1,666.7"],
    ]


@pytest.mark.parametrize("query", [{"q": [TB, "milk"]}, {"q": TB, "names": "on", "by": "journal"}])
def test_every_number_in_the_table_leads_to_as_many_lines(visitor, corpus, passages, query):
    found = links(visitor.open("explore_part", corpus.pk, "table", measure="hits", **query), "//td/a")
    assert len(found) > 5
    for hits, address in found:
        assert (len(texts(follow(visitor, address), HITS)), address[-6:]) == (int(hits), "#lines")


def test_every_number_of_a_facet_leads_to_as_many_lines_and_can_be_taken_back(visitor, corpus, passages):
    found = links(visitor.open("explore_part", corpus.pk, "facets", q=["measles", TB], series=1), "//li/a")
    assert {"Lancet 4", "phthisis 2", "1920 1"} <= {text for text, _ in found}
    for text, address in found:
        narrowed = follow(visitor, address)
        assert len(texts(narrowed, HITS)) == int(text.split()[-1])
        for _, without in links(narrowed, "//*[@id='lines']//*[@aria-label='Narrowed to']//a"):
            assert len(texts(follow(visitor, without), HITS)) == 5


def test_each_chip_takes_away_its_own_narrowing_alone(visitor, corpus, passages):
    narrowed = {"q": TB, "since": 1880, "in.journal": ["Lancet", "Gazette"], "name": "phthisis", "with": "milk"}

    def chips(page):
        return links(page, "(//*[@aria-label='Narrowed to'])[1]//a")

    found = chips(visitor.open("explore", corpus.pk, **narrowed))
    assert len(found) == 5
    for text, address in found:
        assert [left for left, _ in chips(follow(visitor, address))] == [other for other, _ in found if other != text]


def test_taking_a_series_away_leaves_a_measure_that_makes_sense(visitor, corpus, passages):
    page = visitor.open("explore", corpus.pk, q=[TB, MEASLES], measure="series")
    assert totals(follow(visitor, links(page, "//*[@class='remove']")[0][1])) == ["disease 2 hits in 2 passages"]


def test_a_long_table_of_documents_begins_with_those_that_have_hits(visitor, corpus, passages, monkeypatch):
    monkeypatch.setattr(numbers, "ROWS_A_PAGE", 2)
    page = visitor.open("explore_part", corpus.pk, "table", q="notified", by="document")
    assert [row[0] for row in table(page)] == ["1920: Gazette 1920", "1885: Lancet 1885"]


def test_a_long_table_has_pages_and_one_total(visitor, corpus, passages, monkeypatch):
    monkeypatch.setattr(numbers, "ROWS_A_PAGE", 2)
    page = visitor.open("explore_part", corpus.pk, "table", q=TB, by="document", table_page=2)
    assert [row[0] for row in table(page)] == ["1920: Gazette 1920"]
    assert texts(page, "//tfoot//td")[:2] == ["30", "5"]


def test_too_many_lines_to_sort_by_words_are_still_shown(visitor, corpus, passages, monkeypatch):
    monkeypatch.setattr(line_order, "MOST_SORTED_BY_WORDS", 2)
    page = visitor.open("explore", corpus.pk, q=TB, sort="name")
    assert (len(texts(page, HITS)), "so these are the oldest first" in page.text) == (5, True)


def test_words_offer_their_disease_and_a_disease_its_place_in_the_ontology(visitor, corpus, passages):
    ((_, address),) = links(visitor.open("explore_part", corpus.pk, "offers", q="consumption"), "//a[@class='chip']")
    assert totals(follow(visitor, address)) == ["disease 3 hits in 2 passages"]
    offered = [text for text, _ in links(visitor.open("explore_part", corpus.pk, "offers", q=TB), "//a")]
    assert [text for text in offered if text.startswith("pulmonary tuberculosis")] == ["pulmonary tuberculosis 3 hits"]


def test_the_start_lists_diseases_and_names_with_as_many_lines(visitor, corpus, passages):
    def listed(**query):
        page = visitor.open("explore_part", corpus.pk, "commonest", **query)
        for hits, address in links(page, "//td[@class='number']/a"):
            assert len(texts(follow(visitor, address), HITS)) == int(hits)
        return [row[:2] for row in table(page)]

    assert listed() == [["pulmonary tuberculosis", "3"], ["measles", "2"], ["tuberculosis", "2"]]
    assert listed(listed="names", containing="consum") == [["consumption", "1"]]


def test_with_nothing_dated_the_chart_is_by_document(visitor, corpus):
    make_passages(corpus, "Of milk.", year=None)
    assert texts(visitor.open("explore", corpus.pk, q="milk"), "//*[@id='by']/option[@selected]") == ["Document"]


def test_with_no_texts_it_says_who_can_import_some(visitor, corpus, expert):
    for query in ({}, {"q": "milk"}, {"q": TB}):
        assert "Import some" in visitor.open("explore", corpus.pk, **query).text
        assert "A lead of the corpus can import" in Visitor(expert).open("explore", corpus.pk, **query).text


def test_with_no_run_words_are_counted_and_a_disease_is_not_said_to_be_absent(visitor, corpus, expert):
    make_passages(corpus, "Of tuberculosis.")
    page = visitor.open("explore", corpus.pk, q=[TB, "tuberculosis"])
    assert totals(page) == ["disease Not counted", "words 1 hit in 1 passage"]
    assert texts(page, "//*[@id='chart']//*[@class='notice']/a") == ["Runs"]
    for route in (("explore",), ("explore_part", "commonest")):
        assert "A lead of this corpus can start" in Visitor(expert).open(route[0], corpus.pk, *route[1:], q=TB).text


def test_no_hits_is_said_with_the_words_searched(visitor, corpus, passages):
    assert "in the 30 words that were searched" in visitor.open("explore", corpus.pk, q="ague").text


def test_an_annotator_is_told_how_much_is_left_out(corpus, expert, passages):
    Corpus.objects.update(unassisted_share=0.2)
    Passage.objects.update(draw=0.5)
    Passage.objects.filter(pk=passages[0].pk).update(draw=0.1)
    visitor = Visitor(expert)
    page = visitor.open("explore", corpus.pk, q=TB)
    assert totals(page) == ["disease 3 hits in 3 passages some text is left out"]
    parts = [visitor.open("explore_part", corpus.pk, part, q="milk") for part in ("commonest", "company-diseases")]
    for each in (page, *parts):
        assert "leaves out 1 passage (8 words" in each.text


def test_counts_that_are_being_prepared_show_progress_and_then_the_result(visitor, corpus, passages, monkeypatch):
    def not_yet(*_):
        raise BeingPrepared(Preparation(is_ready=False, is_complete=False, percent=40))

    waiting = Visitor(corpus.memberships.get().user, headers={"HX-Request": "true"})
    with monkeypatch.context() as patch:
        patch.setattr(views, "count", not_yet)
        assert texts(visitor.open("explore", corpus.pk, q=TB), "//*[@hx-trigger='every 2s']/*[progress]") == ["40%"]
        assert "HX-Refresh" not in waiting.open("explore", corpus.pk, q=TB).headers
    assert waiting.open("explore", corpus.pk, q=TB).headers["HX-Refresh"] == "true"


def test_a_line_leads_to_its_passage_with_the_hit_marked_and_begins_no_reading(corpus, expert, passages):
    visitor = Visitor(expert)
    ((_, address),) = links(visitor.open("explore", corpus.pk, q="consumption"), HITS)
    page = visitor.get(address)
    assert (texts(page, "//mark"), texts(page, "//*[@id='hit-passage']")) == (["consumption"], [passages[0].text])
    assert (Reading.objects.count(), Exposure.objects.count()) == (0, 0)


def test_offsets_into_another_text_mark_nothing(visitor, corpus, passages):
    for place in ({"start": 3, "end": 999}, {"start": "x"}, {"start": 3, "end": 11, "text": passages[1].pk}):
        page = visitor.open("explore_passage", corpus.pk, passages[0].number, **place)
        assert (texts(page, "//mark"), "has been corrected" in page.text) == ([], "text" in place)


def test_decades_are_offered_where_most_years_have_little_text(visitor, corpus, passages):
    offer = "//a[text()='count by decade']"
    assert not links(visitor.open("explore", corpus.pk, q="milk"), offer)  # each decade has one year
    make_passages(corpus, "More milk.", year=1921)
    ((_, address),) = links(visitor.open("explore", corpus.pk, q="milk"), offer)
    assert "by=decade" in address
    assert not links(follow(visitor, address), offer)
