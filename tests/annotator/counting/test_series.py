from dataclasses import replace

import pytest

from annotator.counting import details
from annotator.counting.finding import Finder
from annotator.counting.links import Links
from annotator.counting.notes import notes
from annotator.counting.parameters import behind
from annotator.counting.provenance import provenance
from annotator.counting.queries import parse_query
from annotator.counting.records import Measure, Search, Selection, Tier
from annotator.counting.series import count
from annotator.models import Annotation, Corpus, GoldMention, Passage, Run
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction
from ontology.errors import InputError
from tests.builders import annotate, make_passages, read, suggest

TUBERCULOSIS, LUNG_TUBERCULOSIS = "DOID:399", "DOID:2957"
CELLULITIS, CELLULITIS_AS_SYMPTOM = "DOID:3488", "SYMP:0000000"


def counts(corpus, *texts, by="", measure=Measure.PER_10K, by_name=False, **selection):
    queries = tuple(parse_query(text, corpus) for text in texts)
    return count(Search(Selection(corpus, **selection), queries, by, measure, by_name))


def rows(corpus, text="ague", **choices):
    return [(row.label, row.hits, row.words) for row in counts(corpus, text, **choices).series[0].rows]


@pytest.fixture
def archive(corpus):
    make_passages(corpus, "Ague, ague.", "Nothing here.", name="v10", year=1885, journal="lancet", language="en")
    make_passages(corpus, "An ague again.", name="v2", year=1889, journal="BMJ", date="1889-03", language="sv")
    make_passages(corpus, "No such thing here.", name="V3", year=1921, journal="Medical Times")
    make_passages(corpus, "Ague", name="w", year=None)
    return corpus


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("", [("All", 4, 12)]),
        ("year", [("1885", 2, 4), ("1889", 1, 3), ("1921", 0, 4), ("Undated", 1, 1)]),
        ("decade", [("1880s", 3, 7), ("1920s", 0, 4), ("Undated", 1, 1)]),
        ("document", [("v2", 1, 3), ("V3", 0, 4), ("v10", 2, 4), ("w", 1, 1)]),
        ("journal", [("BMJ", 1, 3), ("lancet", 2, 4), ("Medical Times", 0, 4), ("Not known", 1, 1)]),
        ("language", [("English", 2, 4), ("Swedish", 1, 3), ("Not known", 1, 5)]),
        ("date", [("1885", 2, 4), ("1889-03", 1, 3), ("1921", 0, 4), ("Undated", 1, 1)]),
    ],
)
def test_rows_are_in_natural_order_and_hold_all_of_the_text(archive, by, expected):
    assert rows(archive, by=by) == expected


def test_years_facets_and_documents_narrow_hits_and_denominators(archive):
    assert rows(archive, since=1886) == [("All", 1, 7)]
    assert rows(archive, until=1889, facets={"journal": ("BMJ", "Medical Times")}) == [("All", 1, 3)]
    assert rows(archive, facets={"year": ("",)}) == [("All", 1, 1)]
    assert rows(archive, documents=frozenset([archive.documents.get(name="v10").pk])) == [("All", 2, 4)]
    assert rows(archive, since=2000) == [("All", 0, 0)]
    assert notes(counts(archive, "ague", since=2000))[0] == "There is no text to count in this selection."


@pytest.mark.parametrize("few", [0, 100])
def test_a_passages_own_value_goes_before_its_documents(corpus, monkeypatch, few):
    monkeypatch.setattr(details, "FEW_PASSAGES", few)
    texts = ("Ague said one.", "Ague, ague", "Cleared ague here too.")
    own, _, cleared = make_passages(corpus, *texts, columns={"Speaker": "Osler"}, column_names=["Speaker"])
    other, _ = make_passages(corpus, "Ague", "Ague of nobody's at all", year=1930, column_names=["speaker"])
    make_passages(corpus, "Ague once more", columns={"speaker": "Koch"}, column_names=["speaker"])
    for passage, columns in [(own, {"Speaker": "Koch"}), (cleared, {"Speaker": ""}), (other, {"speaker": "Koch"})]:
        Passage.objects.filter(pk=passage.pk).update(columns=columns)
    key = "column:Speaker"

    assert Finder(Selection(corpus)).tally(parse_query("ague", corpus), key) == {
        "Koch": (3, 3),
        "Osler": (3, 2),
        "": (1, 1),
    }
    assert rows(corpus, by=key) == [("Koch", 3, 7), ("Osler", 3, 6), ("Not known", 1, 5)]
    assert rows(corpus, by="year", facets={key: ("Koch",)}) == [("1929", 2, 6), ("1930", 1, 1)]
    assert rows(corpus, by="year", facets={key: ("Osler",)}) == [("1929", 3, 6)]


def test_an_unknown_detail_is_refused_with_the_choices(archive):
    with pytest.raises(InputError, match="choices are: year, decade, document, date, journal, language"):
        rows(archive, by="author")


def test_a_year_that_no_run_covered_is_a_gap(archive):
    suggest(archive.passages.get(document__year=1921), {})
    counted = counts(archive, TUBERCULOSIS, "ague", by="decade")
    disease, word = counted.series

    assert [(row.words, row.per_10k) for row in disease.rows] == [(0, None), (4, 0), (0, None)]
    assert [row.group for row in disease.rows] == [row.group for row in word.rows]
    assert (
        notes(counted)[0]
        == "No run has covered 4 passages (8 words, 66.7% of the text); that text is in no denominator."
    )


def test_counts_say_when_links_are_still_being_stored(archive, monkeypatch):
    monkeypatch.setattr(Links, "is_complete", False)

    assert "still adding text" in notes(counts(archive, TUBERCULOSIS))[0]
    assert "still adding text" not in notes(counts(archive, "ague"))[0]


def test_a_document_that_is_all_excluded_has_no_row(archive):
    archive.passages.filter(document__year=1921).update(is_excluded=True)

    for text in ("ague", TUBERCULOSIS):
        assert [label for label, _, _ in rows(archive, text, by="decade")] == ["1880s", "Undated"]


def test_undated_text_is_accounted_for(archive):
    assert notes(counts(archive, "ague", by="year")) == [
        "The undated text is in the totals, but in no year: 1 passage (1 word, 8.3% of the text)."
    ]
    for years in ({"since": 1800}, {"facets": {"decade": ("1880",)}}):
        assert notes(counts(archive, "ague", **years)) == [
            "The choice of years leaves out the undated text: 1 passage (1 word)."
        ]
    assert notes(counts(archive, "ague", since=1800, facets={"journal": ("BMJ",)})) == []


def test_notes_say_how_much_is_hidden_and_whether_it_is_a_random_share(corpus, expert):
    hidden, shown = make_passages(corpus, "Phthisis.", "More of phthisis.")
    Corpus.objects.filter(pk=corpus.pk).update(unassisted_share=0.5)
    for passage, draw in ((hidden, 0.1), (shown, 0.9)):
        Passage.objects.filter(pk=passage.pk).update(draw=draw)
    suggest(shown, {"phthisis": TUBERCULOSIS}, suggest(hidden, {"Phthisis": TUBERCULOSIS}))
    corpus.refresh_from_db()
    viewer = corpus.memberships.get(user=expert)

    said = " ".join(notes(counts(corpus, TUBERCULOSIS, viewer=viewer)))
    assert "leaves out 1 passage (1 word, 25% of the text)" in said
    assert "a rate is an estimate of the corpus's" in said
    assert "only curators see gold" in notes(counts(corpus, TUBERCULOSIS, viewer=viewer, tier=Tier.GOLD))[0]
    assert notes(counts(corpus, TUBERCULOSIS)) == []


@pytest.mark.parametrize("text", [TUBERCULOSIS, "tub*"])
def test_names_add_up_to_the_whole_and_each_can_be_opened(corpus, text):
    printed = ["tubone", "Tubone", "Tubone", "tubtwo", "tubtwo", "tubc", "tubd", "tube", "tubf", "tubg"]
    run = None
    for year, word in enumerate(printed, 1900):
        run = suggest(make_passages(corpus, f"Of {word}.", year=year)[0], {word: TUBERCULOSIS}, run)
    counted = counts(corpus, text, by="decade", by_name=True, measure=Measure.SHARE_OF_SERIES)

    shares = {series.query.title: counted.value(series, series.rows[0]) for series in counted.series}
    assert shares == {"tubone": 30, "tubtwo": 20, "tubc": 10, "tubd": 10, "tube": 10, "other names": 20}
    opened = [count(behind(counted.search, series.query, "1900")) for series in counted.series]
    assert [each.series[0].total.hits for each in opened] == [3, 2, 1, 1, 1, 2]
    assert "under the name “tubone”" in provenance(opened[0]).query
    late = counts(corpus, text, by_name=True, since=1908)
    assert [series.query.title for series in late.series] == ["tubf", "tubg"]
    assert count(replace(late.search, selection=Selection(corpus, since=2000))).series[0].total.hits == 0


@pytest.mark.parametrize(
    ("texts", "choices", "message"),
    [
        (["ague"], {"measure": Measure.SHARE_OF_MENTIONS}, "for diseases alone"),
        (["ague"], {"measure": Measure.SHARE_OF_SERIES}, "two or more"),
        (["ague", TUBERCULOSIS], {"measure": Measure.SHARE_OF_SERIES}, "no whole"),
        (["ague", "fever"], {"by_name": True}, "one disease, category or word at a time"),
    ],
)
def test_choices_that_make_no_sense_are_refused(corpus, texts, choices, message):
    with pytest.raises(InputError, match=message):
        counts(corpus, *texts, **choices)


def test_a_rare_name_is_listed_and_counted_among_twelve_thousand_links(corpus):
    run = Run.objects.create(corpus=corpus, linker="retrieval")
    *common, rare = make_passages(corpus, *["Consumption " * 100] * 120, "Phthisis")
    links = tuple(
        Prediction(start, start + 11, "Consumption", (TUBERCULOSIS,), "", confidence=0.9, reason="", decided_by="")
        for start in range(0, 1200, 12)
    )
    store_suggestions(run, [LinkedPassage(passage.pk, links) for passage in common])
    suggest(rare, {"Phthisis": TUBERCULOSIS}, run)

    names = {each.query.title: each.total.hits for each in counts(corpus, TUBERCULOSIS, by_name=True).series}
    assert names == {"Consumption": 12_000, "Phthisis": 1}


def test_a_mention_is_one_hit_as_two_concepts_or_as_the_symptom_of_its_name(corpus, expert, teammate):
    (passage,) = make_passages(corpus, "Phthisis and cellulitis.")
    for reader in (expert, teammate):
        annotate(reader, passage, "Phthisis", TUBERCULOSIS)
        Annotation.objects.filter(text="Phthisis").update(other_concepts=[LUNG_TUBERCULOSIS])
        read(reader, passage, {"cellulitis": CELLULITIS_AS_SYMPTOM})

    found = counts(corpus, TUBERCULOSIS, LUNG_TUBERCULOSIS, CELLULITIS, tier=Tier.GOLD)
    assert GoldMention.objects.get(text="Phthisis").other_concepts == [LUNG_TUBERCULOSIS]
    assert [series.total.hits for series in found.series] == [1, 1, 1]
    assert [each.total.hits for each in counts(corpus, TUBERCULOSIS, tier=Tier.GOLD, by_name=True).series] == [1]
