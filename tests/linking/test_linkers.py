"""The retrieval linker from end to end, with the starter vocabulary and the shipped lexicon."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, LearnedName, PassageText
from ontology.errors import InputError
from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.search import ConceptSearch


@pytest.fixture(scope="module")
def search(starter_release):
    return ConceptSearch(starter_release, load_lexicon(load_language("en")))


@pytest.fixture(scope="module")
def links(search):
    """Of the first text; the others are further passages of its document."""

    def links(*texts, **options):
        document = DocumentText("a", tuple(PassageText(*each) for each in enumerate(texts)))
        return next(retrieval_linker(search, LinkerOptions(**options)).link(document)).links

    return links


def named(links):
    return [(link.text, link.label) for link in links]


def test_a_reason_tells_the_teams_names_from_the_shipped_ones(starter_release, tmp_path):
    (tmp_path / "ours.csv").write_text("name,concept,flag\nred spots,DOID:8622,obsolete\nthe heaves,DOID:2841,\n")
    linker = retrieval_linker(
        ConceptSearch(starter_release, load_lexicon(load_language("en"), [tmp_path / "ours.csv"])), LinkerOptions()
    )
    [passage] = linker.link(DocumentText("a", (PassageText(1, "He had red spots, the heaves and phthisis."),)))
    reasons = [link.reason for link in passage.links]
    assert reasons == ["team's name: red spots", "team's name: the heaves", "period name: phthisis"]
    assert [link.from_lexicon for link in passage.links] == [False, False, True]


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("phthisis", "pulmonary tuberculosis"),
        ("infantile paralysis", "poliomyelitis"),
        ("disseminated sclerosis", "multiple sclerosis"),
        ("anæmia", "anemia"),
        ("cancer of the stomach", "stomach cancer"),
        ("small pox", "smallpox"),
        ("whooping-cough", "pertussis"),
        ("MEASLES", "measles"),
    ],
)
def test_period_names_spellings_and_wordings_are_linked_as_printed(links, words, label):
    assert named(links(f"🩺 She had {words}, it seems.")) == [(words, label)]


def test_a_period_name_is_flagged_and_says_why(links):
    (link,) = links("He had Bright's disease.")
    assert (link.historical, link.reason) == (True, "period name: Bright's disease")


@pytest.mark.parametrize(("printed", "typo"), [("myxocdema", "myxoedema"), ("throm bosis", "thrombosis")])
def test_a_slip_keeps_its_span_and_is_offered_a_correction(links, printed, typo):
    assert [(link.text, link.typo) for link in links(f"A case of {printed}.")] == [(printed, typo)]


@pytest.mark.parametrize(
    "text",
    [
        "The consumption of milk has doubled.",
        "Dr. Bright and Mr. Paget were present.",
        "The water was cold, and the disease was discussed.",
        "The diagnosis and prognosis met with sympathy.",
        "He performed a nephrotomy.",
        "ALL MEMBERS ARE INVITED",
    ],
)
def test_surnames_everyday_words_and_look_alikes_are_no_mention(links, text):
    assert named(links(text)) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("He had type II diabetes, it seems.", "type II diabetes"),
        ("In 4 anaemia was found.", "anaemia"),
        ("The other cancers were few.", "cancers"),
        ("He traced the cancer to lung tissue.", "cancer"),
    ],
)
def test_a_span_takes_its_subtype_and_no_number_determiner_or_goal(links, text, words):
    assert [link.text for link in links(text)] == [words]


def test_a_general_sign_is_not_taken_for_the_one_disease_named_after_it(links):
    assert links("There was rigidity, and some induration.") == ()


def test_two_surnames_stand_for_their_disease(links):
    assert named(links("It was taken for Guillain-Barré.")) == [("Guillain-Barré", "Guillain-Barre syndrome")]


def test_context_makes_an_ambiguous_name_a_disease(links):
    assert named(links("His mother died of consumption.")) == [("consumption", "pulmonary tuberculosis")]


@pytest.mark.parametrize("words", ["Thorncastle's disease", "perichondritis", "tuberculous lesion of the knee"])
def test_names_beyond_the_dictionary_are_detected(links, words):
    assert [link.text for link in links(f"It was {words}, he said.", threshold=0)] == [words]


def test_an_abbreviation_defined_later_in_the_document_is_expanded(links):
    assert named(links("Then W-C spread.", "Cases of whooping cough (W-C) were few.")) == [("W-C", "pertussis")]
    assert named(links("Then W-C spread.")) == []


def test_a_learned_name_is_found_with_its_flag_but_not_as_published(links):
    text, learned = (
        "An increased richness of the blood.",
        (LearnedName("richness of the blood", "DOID:74", "obsolete"),),
    )
    assert [(link.concept, link.flag) for link in links(text, learned=learned)] == [("DOID:74", "obsolete")]
    assert links(f"{text} Phthisis.", learned=learned, as_published=True) == ()


def test_a_learned_abbreviation_is_not_the_word_that_it_spells(links):
    found = links("Of all these, ALL is worst.", learned=(LearnedName("ALL", "DOID:74"),))
    assert [(link.text, link.concept) for link in found] == [("ALL", "DOID:74")]


def test_namespaces_narrow_what_is_suggested(links):
    assert named(links("A cough, and measles.", namespaces=("SYMP",))) == [("cough", "cough")]
    with pytest.raises(InputError, match="no MESH concepts"):
        links("A cough.", namespaces=("MESH",))


@pytest.mark.slow
def test_a_spacy_pipeline_adds_its_diseases(search, tmp_path):
    nlp = spacy.blank("en")
    patterns = [{"label": "DISEASE", "pattern": "blue staggers"}, {"label": "CHEMICAL", "pattern": "calomel"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(tmp_path)
    linker = retrieval_linker(search, LinkerOptions(detector=str(tmp_path), threshold=0))
    (passage,) = linker.link(DocumentText("a", (PassageText(0, "For blue staggers or gout, calomel."),)))
    assert [link.text for link in passage.links] == ["blue staggers", "gout"]
    assert str(tmp_path) in linker.provenance.detector
    with pytest.raises(InputError, match="not an installed spaCy pipeline"):
        retrieval_linker(search, LinkerOptions(detector="no_such_pipeline"))


PIECES = ["cancer", "of the", "lung", "and", "X's", "disease", "(", "AB", ")", "-", "\r\n", " ", "🩺", "\u0301", "itis"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12), st.sampled_from(["", " "]))
def test_any_text_gives_links_that_quote_it_in_order(links, pieces, between):
    text = between.join(pieces)
    found = links(text, threshold=0)
    assert all(text[link.start : link.end] == link.text and 0 <= link.confidence <= 1 for link in found)
    edges = [edge for link in found for edge in (link.start, link.end)]
    assert edges == sorted(edges)
