import pytest

from annotator.annotating import actions
from annotator.explore import search
from annotator.web.highlights import Highlight, excerpt
from tests.builders import annotate, change, make_corpus, make_passages, read
from tests.visiting import Visitor, texts

TEXTS = ["Severe ANÆMIA and small-pox.", "Ménière’s disease; smallpox.", "Pox, small. 5% <b>", "Тиф и Straße, šok."]


def found(user, corpus, **query):
    return [hit.passage.number for hit in Visitor(user).open("text_search", corpus.pk, **query).context["results"].hits]


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("anaemia", [1]),
        ("Anæmia", [1]),
        ("small pox", [1, 2, 3]),
        ("“small pox”", [1, 2]),
        ("small-pox severe", [1]),
        ('"meniere\'s disease"', [2]),
        ('"MÉNIÈRE disease', [2]),
        ("тиф", [4]),
        ("straße šok", [4]),
        ("%", []),
        ("p_x", []),
        ("(small.*", [1, 2, 3]),
        ("pax", []),
    ],
)
def test_search_finds_words_as_they_were_printed(corpus, expert, query, numbers):
    make_passages(corpus, *TEXTS)
    make_passages(make_corpus("Other"), *TEXTS)
    assert found(expert, corpus, q=query) == numbers


def test_search_marks_the_words_and_keeps_to_the_years(corpus, expert):
    for year in (1900, 1929, 1950):
        make_passages(corpus, "<b>Gout</b> and gouty.", year=year)
    page = Visitor(expert).open("text_search", corpus.pk, q="gout", since=1901, until=1929)
    assert texts(page, "//p[@class='book']") == ["<b>Gout</b> and gouty."]
    assert texts(page, "//mark") == ["Gout", "gout"]
    assert "at most 200 characters" in Visitor(expert).open("text_search", corpus.pk, q="a" * 201).text


def test_search_goes_on_a_stretch_at_a_time_and_misses_nothing(corpus, expert, monkeypatch):
    monkeypatch.setattr(search, "HITS_A_REQUEST", 2)
    monkeypatch.setattr(search, "PASSAGES_A_REQUEST", 4)
    make_passages(corpus, *["Gout."] * 3, *["Nothing."] * 8, "Gout.")
    steps, after = [], 0
    while after < 12:
        results = Visitor(expert).open("text_search", corpus.pk, q="gout", after=after).context["results"]
        steps.append([hit.passage.number for hit in results.hits])
        after = results.reached
    assert steps == [[1, 2], [3], [], [12]]


def test_an_excerpt_is_cut_between_words():
    text = "before " * 50 + "gout" + " after" * 50
    shown = excerpt(text, [Highlight(350, 354), Highlight(0, 6)])
    assert shown == "… " + "before " * 18 + '<mark class="mine">gout</mark>' + " after" * 21 + " …"


@pytest.mark.parametrize(
    ("query", "quotes"),
    [
        ({}, {"Phthisis", "hæmorrhages", "gout"}),
        ({"term": "phth"}, {"Phthisis"}),
        ({"term": "hemorrhage"}, {"hæmorrhages"}),
        ({"concept": "Tuberculosis"}, {"Phthisis"}),
        ({"concept": "doid_13189"}, {"gout"}),
        ({"concept": "DOID:1318"}, set()),
        ({"concept": "doid"}, {"Phthisis", "gout"}),
        ({"flag": "historical"}, {"Phthisis"}),
        ({"flag": "none", "mark": "unsure"}, {"gout"}),
        ({"mark": "no_concept"}, {"hæmorrhages"}),
    ],
)
def test_own_annotations_are_listed_and_filtered(corpus, lead, teammate, query, quotes):
    (passage,) = make_passages(corpus, "Phthisis, hæmorrhages, gout and measles.")
    annotate(lead, passage, "Phthisis", "DOID:2957", flag="historical")
    annotate(lead, passage, "hæmorrhages", None)
    annotate(lead, passage, "gout", "DOID:13189", unsure=True)
    change(annotate(lead, passage, "measles", "DOID:8622"), removed=True)
    annotate(teammate, passage, "measles", "DOID:8622")
    assert set(texts(Visitor(lead).open("my_annotations", corpus.pk, **query), "//mark")) == quotes


def test_home_and_own_annotations_show_progress_in_as_many_queries(corpus, expert, teammate):
    first, *rest, last = make_passages(corpus, *[f"Case {n} of gout." for n in range(5)])
    visitor, pages = Visitor(expert), [("home",), ("my_annotations", corpus.pk), ("documents", corpus.pk)]
    assert "Try the practice" in visitor.open("home").text
    read(expert, first, {"gout": "DOID:13189"})
    annotate(expert, last, "Case", "DOID:13189")
    before = [visitor.queries(*page) for page in pages]
    for passage in rest:
        read(expert, passage, {"gout": "DOID:13189"})
    read(teammate, first)
    annotate(expert, last, "gout", "DOID:13189")
    assert [visitor.queries(*page) for page in pages] == before
    home = visitor.open("home").text
    assert all(part in home for part in ("Case 4", "finished 4 passages and made 6 annotations", "1 of 5 passages"))
    assert texts(visitor.open("my_annotations", corpus.pk), "//p[@class='notice']/a") == ["passage 5"]
    actions.set_status(expert, last, "finished")
    assert "Still open" not in visitor.open("my_annotations", corpus.pk).text
