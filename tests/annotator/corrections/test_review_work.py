"""What a correction does to term review: the lines that were seen or unticked, and the dropped candidates."""

import pytest
from django.db import connection

from annotator.annotating.carrying.text_change import passage_change
from annotator.corrections.preview import CorrectionPreview
from annotator.models import DroppedCandidate, Passage, ReviewedLine
from ontology.errors import InputError
from tests.builders import make_corpus, make_passages, suggest
from tests.corrections import FEVER, GOUT, MEASLES, correct, replace, take_back
from tests.reviewing import checked, decide_name, line

TEXT = "The gout of wine. He had measles and a chill."


@pytest.fixture
def passage(corpus):
    corpus.unassisted_share = 0
    corpus.save()
    passage, _ = make_passages(corpus, TEXT, "Another paragraph stays as it is, whatever becomes of the first.")
    suggest(passage, {"gout": GOUT, "measles": MEASLES}, dropped={"chill": FEVER})
    yield passage
    connection.check_constraints()


def review(curator, passage):
    decide_name(curator, passage.corpus, "gout", GOUT, lines=[line(passage, "gout", is_exception=True)])
    decide_name(curator, passage.corpus, "measles", MEASLES, lines=[line(passage, "measles")])


def quotes(model):
    rows = list(model.objects.order_by("passage__line", "start"))
    assert all(row.passage.text[row.start : row.end] == row.text for row in rows)
    return [row.text for row in rows]


@pytest.fixture(params=["in time", "from an outbox"])
def reviewed_and(request, curator, passage):
    """Makes a change to the text. The decisions arrive before it or after it, which must come to the same."""

    def make(change):
        if request.param == "in time":
            review(curator, passage)
        result = change()
        if request.param != "in time":
            review(curator, passage)
        return result

    return make


def test_lines_follow_their_words_through_several_corrections(passage, reviewed_and):
    new = reviewed_and(lambda: correct(correct(passage, f"Now. {TEXT}"), f"And now. {TEXT}"))
    assert checked(new) == [("measles", MEASLES, "seen")]
    assert (quotes(ReviewedLine), quotes(DroppedCandidate)) == (["gout", "measles"], ["chill"])


def test_lines_go_each_to_its_part_of_a_split_passage(passage, reviewed_and):
    first, second = reviewed_and(lambda: replace(passage.document, "The gout of wine.", "He had measles and a chill."))
    assert (checked(first), checked(second)) == ([], [("measles", MEASLES, "seen")])


def test_a_line_whose_words_changed_is_not_seen_but_an_exception_stays(passage, reviewed_and):
    new = reviewed_and(lambda: correct(passage, "The Gout of wine. He had Measles and a chill."))
    assert checked(new) == [("Measles", MEASLES, "rule")]
    take_back(passage.document)
    assert checked(passage) == [("measles", MEASLES, "seen")]
    assert quotes(ReviewedLine) == ["gout", "measles"]


@pytest.mark.parametrize("texts", [["The taste of wine. He had nothing and a rest."], []], ids=["reworded", "dropped"])
def test_what_has_lost_its_words_comes_back_with_them(passage, reviewed_and, texts):
    other = Passage.objects.get(line=2).text
    reviewed_and(lambda: replace(passage.document, *texts, other))
    assert (quotes(ReviewedLine), quotes(DroppedCandidate)) == ([], [])
    take_back(passage.document)
    assert checked(passage) == [("measles", MEASLES, "seen")]
    assert (quotes(ReviewedLine), quotes(DroppedCandidate)) == (["gout", "measles"], ["chill"])


def test_a_late_line_must_quote_the_text_as_it_was(passage, curator):
    correct(passage, f"Now. {TEXT}")
    with pytest.raises(InputError):
        decide_name(curator, passage.corpus, "gout", GOUT, lines=[line(passage, "gout")._replace(start=0, end=4)])
    assert not passage.corpus.term_decisions.exists()


def test_a_line_of_another_corpus_is_not_stored(passage):
    (elsewhere,) = make_passages(make_corpus("Elsewhere"), "The gout.")
    new = correct(elsewhere, "Now the gout.")
    decide_name(None, passage.corpus, "gout", GOUT, lines=[line(elsewhere, "gout"), line(new, "gout")])
    assert quotes(ReviewedLine) == []


def test_the_preview_counts_the_lines(passage):
    review(None, passage)
    preview = CorrectionPreview().add(passage_change(passage, TEXT.replace("measles", "nothing")))
    assert preview.lines() == [
        "Carried over: 1 unticked line.",
        "Set aside unless the correction is taken back, since the words change: 1 reviewed line.",
    ]


def test_a_run_that_does_a_corrected_passage_again_gives_it_its_dropped_candidates_once(passage):
    new = correct(passage, f"{TEXT} Then an ague.")
    suggest(new, {}, passage.corpus.runs.get(), dropped={"gout": GOUT, "chill": FEVER, "ague": FEVER})
    assert quotes(DroppedCandidate) == ["chill", "ague"]
    take_back(passage.document)
    assert quotes(DroppedCandidate) == ["chill"]
