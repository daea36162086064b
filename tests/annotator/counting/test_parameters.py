import pytest
from django.http import QueryDict

from annotator.counting.parameters import behind, parameters_of, read_search
from annotator.counting.series import count
from ontology.errors import InputError
from tests.builders import make_passages, suggest


@pytest.fixture
def member(corpus, expert):
    passage = make_passages(corpus, "Phthisis and milk.", columns={"Author": "Osler"}, column_names=["Author"])[0]
    suggest(passage, {"Phthisis": "DOID:399"})
    return corpus.memberships.get(user=expert)


@pytest.mark.parametrize(
    "address",
    [
        "",
        "q=ague&q=DOID:399+alone&with=milk&with=DOID:8622&by=decade&measure=hits&tier=gold&since=1880&until=1880",
        "q=DOID:399&not_name=a&not_name=b&names=on&in.year=1929&in.year=&in.column:Author=+O%26+%0A+Ö",
        'q="scarlet fever" "milk"&q=ague&with=water',
        'q=DOID:399 "milk"',
        "q=tubercul*&name=tubercle&by=column:Author",
    ],
)
def test_an_address_and_its_search_give_each_other(member, address):
    search = read_search(QueryDict(address), member)

    assert parameters_of(search) == QueryDict(address)
    assert read_search(QueryDict(parameters_of(search).urlencode()), member) == search


def test_the_search_behind_a_name_has_an_address(member):
    search = read_search(QueryDict("q=DOID:399&names=on&by=year&measure=series"), member)
    opened = behind(search, count(search).series[0].query, "1929")

    assert read_search(parameters_of(opened), member) == opened


def test_a_detail_is_known_in_any_capitals(member):
    search = read_search(QueryDict("by=AUTHOR&in.Journal=BMJ&in.journal=Lancet&in.decade=1880s"), member)

    assert search.by == "column:Author"
    assert search.selection.facets == {"journal": ("BMJ", "Lancet"), "decade": ("1880",)}


@pytest.mark.parametrize(
    ("address", "message"),
    [
        *((f"q=a&{key}=a%00", "not text") for key in ("q", "with", "name", "not_name", "by", "in.journal")),
        ("in.a%00=b", "not text"),
        *((f"since={year}", "not a year") for year in ("0", "-1", "10000", "9" * 5000, "1e3", "²")),
        ("since=1930&until=1920", "1930, is after the last"),
        ("in.year=soon", "not a year"),
        ("in.decade=1885", "such as 1880"),
        ("in.colour=red", "choices are: year, decade, document, Author"),
        ("in.=red", "no detail"),
        ("by=colour", "no detail"),
        ("tier=text", "checked, suggested, gold"),
        ("measure=rate", "per_10k, hits"),
        ("names=maybe", "on or off"),
        ("q=a&" * 7, "at most 6"),
        ("q=a" + "&with=b" * 11, "at most 10"),
        ("in.journal=a&" * 201, "at most 200"),
        ("name=" + "a" * 10_001, "the limit"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_parameter_is_refused_in_plain_words(member, address, message):
    with pytest.raises(InputError, match=message):
        read_search(QueryDict(address), member)
