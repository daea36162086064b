"""`count`, and that the page's table and the API give its numbers."""

import csv
import json

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotator.checking.index import BeingPrepared
from annotator.counting.links import Links
from annotator.counting.table import CORRECTED_COLUMNS
from annotator.models import Corpus
from tests.annotator.api.conftest import Caller
from tests.annotator.counting.samples.archive import make_archive
from tests.builders import make_corpus, make_passages, suggest
from tests.commands import run
from tests.visiting import Visitor, downloaded

TUBERCULOSIS = "DOID:399"
DOCUMENTED = ("group", "hits", "passages", "words", "per_10k")


def count(*arguments):
    return json.loads(run("count", *arguments, "--json"))


def rows(series):
    return [tuple(row[key] for key in DOCUMENTED) for row in series["rows"]]


@pytest.fixture
def texts(corpus):
    early = make_passages(corpus, "Phthisis, ague and ague.", name="bmj_1", year=1885, journal="=BMJ")
    late = make_passages(corpus, "Consumption again.", "More consumption here.", name="bmj_2", year=1921)
    make_passages(corpus, "Ague.", name="lancet", year=None)
    return [*early, *late]


@pytest.fixture
def linked(texts):
    found = None
    for passage, name in zip(texts, ("Phthisis", "Consumption", "consumption"), strict=True):
        found = suggest(passage, {name: TUBERCULOSIS}, found)
    return found


def test_words_are_counted_with_no_run(texts):
    (series,) = count("Journal", " Ague")["series"]

    assert (series["query"], series["tier"], rows(series)) == (" Ague", "text", [(None, 3, 2, 10, 3000)])
    assert rows(count("Journal", "ague", "--by", "Decade")["series"][0]) == [
        (1880, 2, 1, 4, 5000),
        (1920, 0, 0, 5, 0),
        (None, 1, 1, 1, 10_000),
    ]
    assert len(count("Journal", *(f"word{number}" for number in range(9)))["series"]) == 9


def test_the_terminal_shows_a_gap_and_says_why(linked):
    lines = [" ".join(line.split()) for line in run("count", "Journal", TUBERCULOSIS, "--by", "year").splitlines()]

    assert lines[:6] == [
        "tuberculosis (checked)",
        "Year Hits Passages Words Per 10,000",
        "1885 1 1 4 2,500.0",
        "1921 2 2 5 4,000.0",
        "Undated – – 0 –",
        "All 3 3 9 3,333.3",
    ]
    assert f"Run: {linked.pk} (retrieval)." in lines[7]
    assert lines[8].startswith("No run has covered 1 passage")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([TUBERCULOSIS], "No run has covered this text, so tuberculosis can't be counted"),
        ([TUBERCULOSIS, "--tier", "gold"], "None of this text is gold"),
        (["DOID:99999999"], "no concept DOID:99999999"),
        (["ague", "--by", "colour"], "choices are: year, decade, document, journal"),
        (["ague", "--since", "1930", "--until", "1920"], "after the last"),
        (["ague\udcff"], "not text"),
        ([""], "Type a word"),
        (["ague", "--out", "counts.txt"], "must end in"),
        ([*"abcdefg", "--out", "counts.svg"], "at most 6"),
    ],
)
def test_a_mistake_is_one_sentence(texts, arguments, message):
    with pytest.raises(CommandError, match=message):
        run("count", "Journal", *arguments)


def test_a_selector_may_be_part_of_a_corpus_or_span_two(linked):
    assert rows(count("bmj_2", TUBERCULOSIS)["series"][0]) == [(None, 2, 2, 5, 4000)]
    other = make_corpus("Other")
    details = {"columns": {"Author": "Koch"}, "column_names": ["Author"]}
    suggest(make_passages(other, "Consumption", name="bmj_1", year=1921, **details)[0], {"Consumption": TUBERCULOSIS})
    make_passages(other, "Not selected.", name="times")

    def hits(*flags):
        found = count("bmj", TUBERCULOSIS, *flags)
        assert found["provenance"]["corpus"] == "Journal and Other"
        return [(series["title"], *row[:2]) for series in found["series"] for row in rows(series)]

    assert rows(count("bmj", TUBERCULOSIS, "--by", "year")["series"][0])[1] == (1921, 3, 3, 6, 5000)
    assert [row[1] for row in hits("--by", "document")] == ["bmj_1 (Journal)", "bmj_1 (Other)", "bmj_2"]
    assert [row[1:] for row in hits("--by", "author")] == [("Koch", 1), (None, 3)]
    assert hits("--names") == [("consumption", None, 3), ("Phthisis", None, 1)]


@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        (["ague", "--by", "year"], {"q": [TUBERCULOSIS, "ague"], "by": "year"}),
        (["--by", "journal", "--tier", "suggested"], {"q": TUBERCULOSIS, "by": "journal", "tier": "suggested"}),
        (
            ["--names", "--measure", "series", "--until", "1921"],
            {"q": TUBERCULOSIS, "names": "on", "measure": "series", "until": 1921},
        ),
    ],
)
def test_the_command_the_api_and_the_pages_table_agree(corpus, lead, linked, tmp_path, flags, parameters):
    answer = count("Journal", TUBERCULOSIS, *flags, "--out", tmp_path / "counts.csv")
    download = Visitor(lead).get(reverse("explore_table", args=[corpus.pk]), parameters)

    assert Caller(lead).get(f"corpora/{corpus.pk}/counts/", parameters).json() == answer
    assert download.content == (tmp_path / "counts.csv").read_bytes()
    numbers = ("hits", "passages", "words", "per_10k", "value", "denominator", "uncovered_words")
    assert [[float(row[key]) if row[key] else None for key in numbers] for row in downloaded(download)] == [
        [row[key] for key in numbers] for series in answer["series"] for row in series["rows"]
    ]


def test_corrected_counts_reach_the_command_the_api_and_the_table(corpus, expert, lead):
    archive = make_archive(corpus, expert)
    archive.read(archive.draw(size=60).numbers)
    answer = count("Journal", TUBERCULOSIS, "ague")
    parameters = {"q": [TUBERCULOSIS, "ague"]}
    disease, word = downloaded(Visitor(lead).get(reverse("explore_table", args=[corpus.pk]), parameters))

    (row,) = answer["series"][0]["rows"]
    assert (row["hits"], row["corrected_hits"]) == (18, pytest.approx(24))
    assert row["corrected_value"] == pytest.approx(10_000 * 24 / row["words"])
    assert [float(disease[key]) for key in CORRECTED_COLUMNS] == [row[key] for key in CORRECTED_COLUMNS]
    assert word["corrected_hits"] == ""
    assert Caller(lead).get(f"corpora/{corpus.pk}/counts/", parameters).json()["series"] == answer["series"]
    assert answer["notes"][0].startswith("For tuberculosis: Corrected from the readings of 60 passages")
    assert "Corrected rate (95% interval)" in run("count", "Journal", TUBERCULOSIS)


def test_a_table_replaces_only_an_earlier_table(texts, tmp_path):
    path = tmp_path / "new" / "counts.csv"
    for _ in range(2):
        run("count", "Journal", "ague", "--by", "journal", "--out", path)
    assert [row["group"] for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())] == ["'=BMJ", ""]

    path.write_text("document,author\n")
    with pytest.raises(CommandError, match="not a table that count wrote"):
        run("count", "Journal", "ague", "--out", path)
    assert path.read_text() == "document,author\n"


def test_a_figure_is_written_by_its_ending(texts, tmp_path):
    run("count", "Journal", "ague", "--by", "year", "--out", tmp_path / "ague.PNG")

    assert (tmp_path / "ague.PNG").read_bytes().startswith(b"\x89PNG")


def test_an_annotators_table_and_answer_say_what_is_left_out(corpus, expert, linked):
    Corpus.objects.filter(pk=corpus.pk).update(suggestions=Corpus.Suggestions.NEVER)
    (row,) = downloaded(Visitor(expert).get(reverse("explore_table", args=[corpus.pk]), {"q": TUBERCULOSIS}))
    answer = Caller(expert).get(f"corpora/{corpus.pk}/counts/", {"q": TUBERCULOSIS}).json()

    assert (row["hits"], row["words"], row["per_10k"], row["hidden_words"]) == ("0", "0", "", "9")
    assert "leaves out 3 passages (9 words, 90% of the text), since this corpus shows annotators no" in row["notes"]
    assert " ".join(answer["notes"]) == row["notes"]


@pytest.mark.parametrize("query", ["", "q=ague&sinse=1900", "q=ague&by=year&by=decade", "q=ague&by=colour", "q=%00"])
def test_the_api_refuses_a_wrong_parameter(corpus, lead, query):
    assert Caller(lead).get(f"corpora/{corpus.pk}/counts/?{query}").status_code == 400


def test_the_api_narrows_by_facets_and_is_for_members(corpus, lead, outsider, texts):
    address = f"corpora/{corpus.pk}/counts?q=ague&in.year=1885&in.year=1921&with=phthisis"

    assert rows(Caller(lead, read_only=True).get(address).json()["series"][0])[0][1:4] == (2, 1, 9)
    assert Caller(outsider).get(address).status_code == 404


def test_while_links_are_being_prepared_callers_are_told_to_wait(corpus, lead, linked, monkeypatch):
    def extents(self):
        raise BeingPrepared(None)

    monkeypatch.setattr(Links, "extents", extents)
    answer = Caller(lead).get(f"corpora/{corpus.pk}/counts/", {"q": TUBERCULOSIS})
    download = Visitor(lead).get(reverse("explore_table", args=[corpus.pk]), {"q": TUBERCULOSIS})

    assert (answer.status_code, answer["Retry-After"]) == (409, "5")
    assert download.url == reverse("explore", args=[corpus.pk], query={"q": TUBERCULOSIS})
