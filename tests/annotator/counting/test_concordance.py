import csv
import io

import pytest
from django.urls import reverse

from annotator.counting import concordance as concordance_module
from annotator.counting import line_order
from annotator.counting.concordance import Listing, all_lines, concordance
from annotator.counting.finding import Finder
from annotator.counting.line_order import Order
from annotator.counting.queries import parse_query
from annotator.counting.records import Selection
from annotator.models import Corpus, Exposure, Passage
from ontology.errors import InputError
from tests.builders import make_passages, suggest

TB, LUNG_TB = "DOID:399", "DOID:2957"


@pytest.fixture
def agues(corpus):
    """Each hit is followed by a word of its own."""
    make_passages(corpus, "Zinc ague one.", name="a", year=None)
    make_passages(
        corpus, "Old ague two and Bad ague three.", "No hit.", "marsh ague four.", name="C", year=1900, date="1900-05"
    )
    make_passages(corpus, "An ague five, an ague six, an ague seven.", name="b", year=1850)
    make_passages(corpus, "Ague eight.", name="d", year=1900, date="1900-02-01")


def page(corpus, text="ague", size=50, viewer=None, **listing):
    return concordance(Finder(Selection(corpus, viewer)), parse_query(text, corpus), Listing(**listing), size)


def following(lines):
    return " ".join(line.after.split()[0].strip(".,") for line in lines)


def download(client, corpus, **parameters):
    response = client.get(reverse("explore_lines", args=[corpus.pk]), parameters)
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (Order.DATE, "five six seven eight two three four one"),
        (Order.NEWEST, "two three four eight five six seven one"),
        (Order.DOCUMENT, "one five six seven two three four eight"),
        (Order.BEFORE, "eight five six seven three four two one"),
        (Order.AFTER, "eight five four one seven six three two"),
    ],
)
def test_lines_come_in_the_order_asked_for(corpus, agues, order, expected):
    assert following(page(corpus, order=order).lines) == expected


@pytest.mark.parametrize("order", Order)
def test_pages_and_the_download_have_every_hit_once_and_in_one_order(corpus, agues, order):
    pages = [page(corpus, size=3, order=order, page=number) for number in (1, 2, 3)]
    paged = following(line for each in pages for line in each.lines)
    whole = all_lines(Finder(Selection(corpus)), parse_query("ague", corpus), Listing(order))
    assert paged == following(whole)
    assert len(set(paged.split())) == 8
    assert [(each.total, each.passages, each.first, each.last) for each in pages] == [
        (8, 5, 1, 3),
        (8, 5, 4, 6),
        (8, 5, 7, 8),
    ]


def test_a_page_past_the_end_is_the_last(corpus, agues):
    assert page(corpus, size=3, page=99).page == 3
    assert page(corpus, "absent", page=99, order=Order.RANDOM).lines == []


def test_the_seed_chooses_the_random_order_and_any_hit_may_come_first(corpus, agues):
    assert len({following(page(corpus, size=1, order=Order.RANDOM, seed=seed).lines) for seed in range(40)}) == 8


def test_a_documents_lines_go_by_its_text_and_not_by_when_they_were_stored(corpus):
    first, _ = make_passages(corpus, "ague later", "ague earlier")
    Passage.objects.filter(pk=first.pk).update(line=9)
    assert following(page(corpus).lines) == "earlier later"


def test_too_many_lines_are_not_sorted_by_their_words(corpus, agues, monkeypatch):
    monkeypatch.setattr(line_order, "MOST_SORTED_BY_WORDS", 7)
    with pytest.raises(InputError, match=r"Up to 7 lines.*has 8\. Narrow"):
        page(corpus, order=Order.AFTER)
    assert page(corpus, order=Order.RANDOM).total == 8


def test_a_download_does_not_end_quietly_if_its_passages_go(corpus, agues, monkeypatch):
    monkeypatch.setattr(concordance_module, "BATCH", 1)
    lines = all_lines(Finder(Selection(corpus)), parse_query("ague", corpus), Listing())
    next(lines)
    Passage.objects.filter(document__name="a").update(is_excluded=True)
    with pytest.raises(InputError, match="changed"):
        list(lines)


@pytest.fixture
def linked(corpus):
    passages = make_passages(corpus, "Of tuberculosis.", "Of phthisis.", "Of consumption.")
    run = suggest(passages[0], {"tuberculosis": TB})
    suggest(passages[1], {"phthisis": LUNG_TB}, run)
    suggest(passages[2], {"consumption": LUNG_TB}, run)
    return passages


def test_a_diseases_lines_have_their_concepts_and_sort_by_name(corpus, linked):
    assert [(line.hit.text, line.label) for line in page(corpus, TB, order=Order.NAME).lines] == [
        ("consumption", "pulmonary tuberculosis"),
        ("phthisis", "pulmonary tuberculosis"),
        ("tuberculosis", "tuberculosis"),
    ]


def test_help_is_recorded_for_the_linked_lines_that_were_shown(client, corpus, expert, linked):
    helped = Exposure.objects.filter(user=expert).values_list("passage", flat=True)
    viewer = corpus.memberships.get(user=expert)
    page(corpus, "phthisis", viewer=viewer)
    assert not helped.all()
    page(corpus, TB, size=1, viewer=viewer)
    assert list(helped.all()) == [linked[0].pk]
    page(corpus, f'"phthisis" {TB}', viewer=viewer)
    assert set(helped.all()) == {linked[0].pk, linked[1].pk}
    client.force_login(expert)
    download(client, corpus, q=TB)
    assert set(helped.all()) == {passage.pk for passage in linked}


@pytest.mark.parametrize(("unassisted", "hits"), [(1, ["tuberculosis", "consumption"]), (3, [""])])
def test_the_file_leaves_out_what_is_hidden_and_says_how_much(client, corpus, expert, linked, unassisted, hits):
    Corpus.objects.update(unassisted_share=0.5)
    Passage.objects.update(draw=0.9)
    Passage.objects.filter(pk__in=[each.pk for each in (linked[1], linked[0], linked[2])[:unassisted]]).update(draw=0.1)
    client.force_login(expert)
    rows = download(client, corpus, q=TB)
    assert [row["hit"] for row in rows] == hits
    assert {(row["tier"], row["hidden_passages"]) for row in rows} == {("checked", str(unassisted))}
    assert "leaves out" in rows[0]["notes"]


def test_the_file_has_sources_and_offsets_and_no_formula(client, corpus, expert):
    details = {"title": "+A title", "columns": {"hit": "@author"}, "column_names": ["hit", "speaker"]}
    (passage,) = make_passages(corpus, "=SUM(A1) é ague -2", name="-name", **details)
    Passage.objects.update(columns={"speaker": "Dr Snow"})
    client.force_login(expert)
    (row,) = download(client, corpus, q="ague")
    assert (row["before"], row["hit"], row["after"]) == ("'=SUM(A1) é ", "ague", "' -2")
    assert (row["document"], row["title"], row["year"], row["tier"]) == ("'-name", "'+A title", "1929", "text")
    assert (row["column:hit"], row["column:speaker"]) == ("'@author", "Dr Snow")
    assert passage.text[int(row["start"]) : int(row["end"])] == "ague"
    assert client.get(row["address"]).status_code == 200


@pytest.mark.parametrize(
    "parameters", [{}, {"q": "ague OR"}, {"q": "ague", "sort": "size"}, {"q": "ague", "seed": "x"}]
)
def test_a_download_that_cannot_be_made_leads_to_the_page(client, corpus, expert, parameters):
    client.force_login(expert)
    response = client.get(reverse("explore_lines", args=[corpus.pk]), parameters)
    assert response.url == reverse("explore", args=[corpus.pk], query=parameters)


def test_an_outsider_gets_no_lines(client, corpus, outsider, agues):
    client.force_login(outsider)
    assert client.get(reverse("explore_lines", args=[corpus.pk]), {"q": "ague"}).status_code == 404


def test_a_long_document_is_read_in_parts_with_the_same_result(corpus, agues, monkeypatch):
    expected = following(page(corpus).lines)
    monkeypatch.setattr(line_order, "BATCH", 1)
    monkeypatch.setattr(line_order, "ORDER_BATCH", 1)
    assert following(page(corpus).lines) == expected
