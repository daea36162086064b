from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.counting.finding import Finder
from annotator.counting.records import Query, Selection
from annotator.counting.words import name_key
from annotator.models import Passage
from tests.builders import make_passages, suggest

TUBERCULOSIS, MEASLES = "DOID:399", "DOID:8622"
TEXTS = {
    "Pulmonary consumption, or decline; consumption of milk.": {"Pulmonary consumption": TUBERCULOSIS},
    "The consumption of milk fell.": {"consumption": TUBERCULOSIS},
    "Phthisis and measles fever, then fever.": {"Phthisis": TUBERCULOSIS, "measles fever": MEASLES},
    "A hay fever hospital; a decline.": {},
    "Decline, which no run has read.": None,
}


def query(*phrases, concepts=(), without_concepts=(), **more):
    return Query(
        "q", "q", "category", frozenset(concepts), phrases, without_concepts=frozenset(without_concepts), **more
    )


@pytest.fixture
def finder(corpus):
    run = None
    for passage in make_passages(corpus, *TEXTS):
        if TEXTS[passage.text] is not None:
            run = suggest(passage, TEXTS[passage.text], run)
    return Finder(Selection(corpus))


PHTHISIS = query(concepts=[TUBERCULOSIS])
MIXED = query("consumption", "decline", concepts=[TUBERCULOSIS])


@pytest.mark.parametrize(
    ("asked", "printed"),
    [
        (PHTHISIS, ["Pulmonary consumption", "consumption", "Phthisis"]),
        (query("decline"), ["decline", "decline", "Decline"]),
        (MIXED, ["Pulmonary consumption", "decline", "consumption", "consumption", "Phthisis", "decline"]),
        (replace(PHTHISIS, without_phrases=("consumption of milk",)), ["Pulmonary consumption", "Phthisis"]),
        (
            replace(MIXED, without_phrases=("consumption of milk", "a decline")),
            ["Pulmonary consumption", "decline", "Phthisis"],
        ),
        (query("fever", "hospital", without_phrases=("hay fever", "fever hospital")), ["fever", "fever"]),
        (query("fever", without_concepts=[MEASLES]), ["fever", "fever"]),
        (query(concepts=[TUBERCULOSIS, MEASLES], without_concepts=[TUBERCULOSIS]), ["measles fever"]),
        (query("decline", beside=(PHTHISIS,)), ["decline"]),
        (replace(PHTHISIS, beside=(query("milk"), query("fell"))), ["consumption"]),
        (query("dec*", "milk", name=name_key("milk")), ["milk", "milk"]),
        (replace(MIXED, name=name_key("consumption")), ["consumption", "consumption"]),
        (
            replace(MIXED, without_names=frozenset(map(name_key, ["consumption", "decline"]))),
            ["Pulmonary consumption", "Phthisis"],
        ),
        (replace(PHTHISIS, without_names=frozenset([name_key("phthisis")])), ["Pulmonary consumption", "consumption"]),
    ],
)
def test_passages_lines_tallies_and_names_have_the_same_hits(finder, asked, printed):
    counts = {each.passage: each.hits for each in finder.passages(asked)}
    hits = finder.hits_in(asked, dict(Passage.objects.filter(pk__in=counts).values_list("pk", "text")))

    assert [hit.text for pk in sorted(hits) for hit in hits[pk]] == printed
    assert {pk: len(found) for pk, found in hits.items()} == counts
    assert finder.tally(asked, "year") == {"1929": (len(printed), len(counts))}
    assert sum(name.hits for name in finder.names(asked)) == len(printed)


def test_words_beside_concepts_have_only_covered_text_as_their_denominator(finder):
    alone, mixed = (finder.extents(asked, "")[""] for asked in (query("decline"), MIXED))

    assert (alone.counted.passages, alone.uncovered.passages) == (5, 0)
    assert (mixed.counted.passages, mixed.uncovered.passages) == (4, 1)


def test_nothing_is_asked_of_the_database_twice(finder):
    def ask(each):
        return list(each.passages(MIXED)), each.tally(MIXED, "year"), each.extents(MIXED, "year"), each.names(MIXED)

    first = ask(finder)
    with CaptureQueriesContext(connection) as asked:
        assert ask(finder) == first
    assert not asked.captured_queries
    assert ask(finder.within(replace(finder.selection, since=1930))) == ([], {}, {}, [])
