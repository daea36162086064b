import csv
import io

import pytest
from lxml import html

from annotator.counting.printed_forms import usual_form
from annotator.explore.page import names
from tests.annotator.explore.page.journal import TB, follow, links
from tests.builders import make_passages
from tests.visiting import table, texts

LEGEND = "//*[contains(@class, 'chart-legend')]//li"


def download(visitor, corpus, **parameters):
    return list(
        csv.DictReader(io.StringIO(visitor.open("explore_names", corpus.pk, **parameters).text.lstrip("\ufeff")))
    )


def test_a_name_that_leads_in_a_year_with_little_text_gets_a_series(visitor, corpus):
    late = ["tuba", "tubb", "tubc", "tubd", "tube", "tubf"]
    make_passages(corpus, ", ".join(late * 30), name="late", year=1920)
    make_passages(corpus, ", ".join(["tubold"] * 20), name="early", year=1880)
    make_passages(corpus, "tubonce", name="scrap", year=1900)
    page = visitor.open("explore", corpus.pk, q="tub*", names="on")
    assert texts(page, LEGEND) == ["tuba", "tubb", "tubc", "tubd", "tubold", "other names"]


def test_the_table_has_every_name_and_each_number_leads_to_its_lines(visitor, corpus, passages):
    part = visitor.open("explore_part", corpus.pk, "names", q=TB, names="on")
    assert table(part) == [
        ["phthisis", "1", "1", "0", "2"],
        ["tuberculosis", "0", "1", "1", "2"],
        ["consumption", "1", "0", "0", "1"],
    ]
    for hits, address in links(part, "//tbody//a"):
        assert len(texts(follow(visitor, address), "//*[@class='kwic']/li")) == int(hits)


def test_many_years_become_decades(visitor, corpus, passages, monkeypatch):
    monkeypatch.setattr(names, "MOST_COLUMNS", 2)
    part = visitor.open("explore_part", corpus.pk, "names", q=TB, names="on")
    assert texts(part, "//thead//th") == ["Name", "1880s", "1900s", "All"]
    assert "only in the download" in part.text


def test_ticked_names_are_charted_also_where_they_have_no_hits(visitor, corpus, passages):
    part = visitor.open("explore_part", corpus.pk, "names", q=TB, names="on")
    phthisis = html.fromstring(part.text).xpath("//input[@name='show']/@value")[0]
    for since in (1880, 1920):
        page = visitor.open("explore", corpus.pk, q=TB, names="on", show=phthisis, since=since)
        assert texts(page, LEGEND) == ["phthisis", "other names"]
    assert visitor.open("explore", corpus.pk, q=TB, names="on", show=list("abcdef")).status_code == 400


def test_the_download_has_each_name_with_its_denominators(visitor, corpus, passages):
    rows = download(visitor, corpus, q=TB, names="on", by="year", measure="series")
    columns = ("name", "group", "hits", "words", "share_of_names")
    assert [[row[column] for column in columns] for row in rows] == [
        ["phthisis", "1885", "1", "13", "50.0"],
        ["phthisis", "1900", "1", "11", "50.0"],
        ["tuberculosis", "1900", "1", "11", "50.0"],
        ["tuberculosis", "1920", "1", "6", "100.0"],
        ["consumption", "1885", "1", "13", "50.0"],
    ]
    assert [row["hits"] for row in download(visitor, corpus, q="ague")] == [""]


def test_a_view_of_names_leads_to_the_count_that_a_sample_corrects(visitor, corpus, passages):
    page = visitor.open("explore", corpus.pk, q=TB, names="on")
    ((_, address),) = links(page, "//a[contains(@href, '#corrected')]")
    assert "Draw a sample" in follow(visitor, address).text
    assert "#corrected" not in visitor.open("explore", corpus.pk, q="tub*", names="on").text


def test_documents_stand_in_the_order_of_their_years(visitor, corpus, passages):
    make_passages(corpus, "No date.", name="Almanac", year=None)
    rows = table(visitor.open("explore_part", corpus.pk, "table", q="milk", by="document"))
    assert [row[0] for row in rows] == ["1885: Lancet 1885", "1900: Lancet 1900", "1920: Gazette 1920", "Almanac"]


@pytest.mark.parametrize(
    ("forms", "shown"),
    [
        ({"Tuberculosis": 70, "TUBERCULOSIS": 6, "tuberculosis": 42}, "tuberculosis"),
        ({"Bright's disease": 50, "bright's disease": 1, "BRIGHT'S DISEASE": 60}, "Bright's disease"),
        ({"Small-pox": 3, "small-pox": 3, "smallpox": 4}, "small-pox"),
    ],
)
def test_a_name_is_shown_without_chance_capitals(forms, shown):
    assert usual_form(forms) == shown
