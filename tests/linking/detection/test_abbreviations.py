import pytest

from linking.detection.abbreviations import find_definitions
from linking.detection.detected import SpanSource


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("He had typhoid fever (TF) twice.", "TF", "typhoid fever"),
        ("He had typhoid fever [TF].", "TF", "typhoid fever"),
        ("He had typhoid fever (TF; see below).", "TF", "typhoid fever"),
        ("He had TF (typhoid fever).", "TF", "typhoid fever"),
        ("It was ataxia-telangiectasia (A-T).", "A-T", "ataxia-telangiectasia"),
        ("It was myotonic dystrophy (DM).", "DM", "myotonic dystrophy"),
    ],
)
def test_a_definition_is_read_from_brackets(text, short, long):
    assert [(definition.short, definition.long) for definition in find_definitions(text)] == [(short, long)]


@pytest.mark.parametrize("text", ["He had gout (XY).", "He had gout (1929).", "It was typhoid. Fever (TF) came."])
def test_letters_that_do_not_fit_the_clause_define_nothing(text):
    assert list(find_definitions(text)) == []


@pytest.mark.parametrize("printed", ["TF", "TFs"])
def test_an_abbreviation_means_what_any_passage_of_its_document_defines(detect, labels_of, printed):
    span = detect(f"Then {printed} spread.", "It was typhoid fever (TF).")[printed]
    assert (labels_of(span), span.source, span.query) == (["typhoid fever"], SpanSource.ABBREVIATION, "typhoid fever")


def test_the_first_definition_stands(detect, labels_of):
    assert labels_of(detect("Then SC.", "Stomach cancer (SC).", "Senile cancer (SC).")["SC"]) == ["stomach cancer"]


def test_a_definition_that_is_no_disease_hides_the_vocabularys_acronym(detect):
    assert list(detect("Then TBC met.")) == ["TBC"]
    assert detect("Then TBC met.", "The town borough council (TBC).") == {}


def test_a_long_form_that_only_mentions_a_disease_is_none(detect):
    assert detect("Then DSC fell.", "It is deleted in stomach cancer (DSC).") == {}


def test_an_unlisted_long_form_is_a_name_in_its_document(detect):
    assert list(detect("Then winter gout came.")) == ["gout"]
    assert detect("Then winter gout came.", "It is winter gout (WG).")["winter gout"].source is SpanSource.LONG_FORM


def test_a_name_may_run_across_its_abbreviation(detect, labels_of):
    spans = detect("It was Tay-Sachs (TS) disease.")
    assert {text: labels_of(span) for text, span in spans.items()} == {"Tay-Sachs (TS) disease": ["Tay-Sachs disease"]}


def test_an_abbreviation_takes_no_span_from_the_text_that_defines_it(detect):
    span = detect("RA", "He had hereditary renal amyloidosis (RA).")["RA"]
    assert (span.query, span.core) == ("hereditary renal amyloidosis", None)
