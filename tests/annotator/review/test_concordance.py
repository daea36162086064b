import pytest

from annotator.checking.records import Name, Scope
from annotator.models import Document, Exposure, Passage, Source
from annotator.models.spans import term_of
from annotator.review import text_search
from annotator.review.concordance import FIRST_SCREEN, concordance, example_lines, source_of
from ontology.errors import InputError
from tests.builders import make_passages, suggest
from tests.reviewing import decide_name, line, suggested

TUBERCULOSIS = "DOID:399"
WORD = "consumption"
NAME = Name(WORD, Source.SUGGESTED, TUBERCULOSIS)
WHOLE = Scope(NAME)


def search(corpus, text, user=None):
    return concordance(user, corpus, Scope(Name(term_of(text), Source.ADDED, "")), text=text)


def parts(found):
    return [(part.words, part.count) for part in found]


def make_unassisted(corpus, passage):
    Passage.objects.update(draw=0.9)
    Passage.objects.filter(pk=passage.pk).update(draw=0.1)
    corpus.unassisted_share = 0.5
    corpus.save()


def test_odd_uses_are_on_the_first_screen(corpus):
    suggested(corpus, WORD, *["He died of consumption."] * 150)
    milk = suggested(corpus, WORD, *["The consumption of milk."] * 3)
    odd = suggested(corpus, WORD, "He died of consumption.", confidence=0.5)
    odd += suggested(corpus, "CONSUMPTION", "He died of CONSUMPTION.")
    odd += suggested(corpus, WORD, "He died of consumption.")
    Document.objects.filter(pk=odd[-1].document_id).update(year=1850)
    lines = concordance(None, corpus, WHOLE).lines
    shown = {each.passage for each in lines}
    assert len(shown) == FIRST_SCREEN and lines[0].text == WORD and lines[0].confidence == 0.9
    assert shown >= {passage.pk for passage in odd} and shown & {passage.pk for passage in milk}


def test_pages_of_any_size_give_each_line_once_in_one_order(corpus):
    suggested(corpus, WORD, *[f"In case{number % 9} consumption w{number}" for number in range(70)])
    whole = concordance(None, corpus, WHOLE, limit=100).lines
    paged = [each for offset in range(0, 80, 20) for each in concordance(None, corpus, WHOLE, offset, 20).lines]
    assert paged == whole and len(set(whole)) == 70
    assert example_lines(None, corpus, [NAME]) == {NAME: whole[:3]}


def test_telling_neighbours_come_first_and_small_words_are_still_offered(corpus):
    rare = [f"consumption rare{letter}" for letter in "abcdefghij"]
    suggested(corpus, WORD, *["the consumption of milk"] * 5, *["Galloping consumption Hospitals"] * 2, *rare)
    found = concordance(None, corpus, WHOLE)
    assert parts(found.parts_before) == [("Galloping", 2), ("the", 5)]
    assert parts(found.parts_after)[:3] == [("Hospitals", 2), ("of", 5), ("rarea", 1)]
    assert parts(concordance(None, corpus, found.parts_after[1].scope).parts_after) == [("of milk", 5)]


def test_a_decided_part_leaves_its_name_and_each_count_is_what_a_decision_would_reach(corpus, curator):
    suggested(corpus, WORD, "daily consumption of milk", "daily consumption fell", "in consumption")
    decide_name(curator, corpus, WORD, TUBERCULOSIS, None, after="of")
    found = concordance(None, corpus, WHOLE)
    assert found.total == 2 and parts(found.parts_after) == [("fell", 1)]
    assert parts(found.parts_before) == [("daily", 2), ("in", 1)]
    assert concordance(None, corpus, found.parts_before[0].scope).total == 2


def test_a_form_is_listed_once_with_its_usual_flag(corpus):
    suggested(corpus, WORD, "consumption", "consumption", flag="historical")
    suggested(corpus, WORD, "consumption")
    suggested(corpus, "Consumption", "Consumption")
    assert concordance(None, corpus, WHOLE).forms == [(WORD, 3, "historical"), ("Consumption", 1, "none")]


def test_an_exception_is_marked_and_is_no_example(corpus, curator):
    usual, odd = suggested(corpus, WORD, "Of consumption.", "Milk consumption.")
    decide_name(curator, corpus, WORD, TUBERCULOSIS, lines=[line(usual, WORD), line(odd, WORD, is_exception=True)])
    decide_name(curator, corpus, WORD, TUBERCULOSIS, flags={"": "historical"})
    marked = {each.passage: each.is_exception for each in concordance(None, corpus, WHOLE).lines}
    assert marked == {usual.pk: False, odd.pk: True}
    assert [each.passage for each in example_lines(None, corpus, [NAME])[NAME]] == [usual.pk]


def test_what_is_shown_is_recorded_as_help_and_is_never_unassisted(corpus, curator):
    shown, hidden = suggested(corpus, WORD, "A decline, or consumption.", "Secret decline and consumption.")
    make_unassisted(corpus, hidden)
    for found in (concordance(curator, corpus, WHOLE), search(corpus, "decline", curator)):
        assert found.total == 1 and "Secret" not in repr(found)
    assert [other.count for other in search(corpus, WORD).elsewhere] == [1]
    assert list(Exposure.objects.values_list("passage", flat=True)) == [shown.pk]


def test_a_name_with_no_occurrences_has_an_empty_concordance(corpus):
    assert concordance(None, corpus, WHOLE).total == search(corpus, "?").total == 0
    assert example_lines(None, corpus, [NAME]) == {NAME: []}


@pytest.mark.parametrize(
    ("details", "source"),
    [
        ({"name": "a1.txt", "journal": "BMJ", "title": "On gout"}, "BMJ: On gout"),
        ({"name": "annual_report_vol.3.pdf"}, "annual report vol.3"),
    ],
)
def test_a_source_is_named_as_a_reader_would(details, source):
    assert source_of(Document(**details)) == source


def test_a_search_finds_what_adding_the_name_would_link(corpus, curator):
    make_passages(
        corpus, "Green-sickness, or (GREEN SICKNESSES).", "It was green. Sickness came.", "Evergreen sickness"
    )
    before = search(corpus, "green sickness")
    assert sorted(each.text for each in before.lines) == ["GREEN SICKNESSES", "Green-sickness"]
    decide_name(curator, corpus, "green sickness", "", TUBERCULOSIS, source=Source.ADDED)
    assert search(corpus, "green sickness") == before


def test_a_search_for_an_abbreviation_needs_its_capitals(corpus):
    make_passages(corpus, "All had ALL.")
    assert (search(corpus, "ALL").total, search(corpus, "all").total) == (1, 2)


def test_a_search_points_to_suggested_names_and_to_other_spellings(corpus):
    longer, *_ = make_passages(corpus, "Confluent smallpox.", "Smallpox and small-pox.", "Small pox (small-pox).")
    suggest(longer, {"Confluent smallpox": TUBERCULOSIS})
    found = search(corpus, "smallpox")
    assert found.total == 1
    assert [(other.text, other.name.source, other.count) for other in found.elsewhere] == [
        ("small-pox", Source.ADDED, 3),
        ("Confluent smallpox", Source.SUGGESTED, 1),
    ]


def test_a_search_for_an_everyday_word_is_refused(corpus, monkeypatch):
    monkeypatch.setattr(text_search, "MOST_PLACES", 2)
    make_passages(corpus, "The one, the other and the third.")
    with pytest.raises(InputError, match="search for a longer name"):
        search(corpus, "the")
