"""A flag belongs to the form as printed, in the linker and in search alike."""

import pytest

from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, LearnedName, PassageText
from ontology.languages import load_language
from ontology.lexicon import Lexicon, Relation, Sense
from ontology.search import ConceptSearch
from tests.ontologies import obo, term

ENGLISH = load_language("en")
LABELS = {
    "DOID:3315": "lipoma",
    "DOID:1115": "sarcoma",
    "DOID:3627": "aortic aneurysm",
    "DOID:8736": "smallpox",
    "DOID:1240": "leukemia",
    "DOID:255": "hemangioma",
    "DOID:2163": "nasal cavity disease",
    "DOID:2957": "pulmonary tuberculosis",
    "SYMP:0000538": "edema",
}
ROWS = [
    Sense("lipomata", "DOID:3315", flag="historical"),
    Sense("sarcomata", "DOID:1115", flag="historical"),
    Sense("aortic aneurism", "DOID:3627", flag="historical"),
    Sense("small pox", "DOID:8736", flag="historical"),
    Sense("leucaemia", "DOID:1240", flag="historical"),
    Sense("leucocythaemia", "DOID:1240", flag="historical"),
    Sense("angioma", "DOID:255"),
    Sense("angiomata", "DOID:255", flag="historical"),
    Sense("nasal polypus", "DOID:2163", flag="historical"),
    Sense("nasal polyp", "DOID:2163"),
    Sense("phthisis", "DOID:2957", flag="historical"),
    Sense("dropsy", "SYMP:0000538", flag="historical"),
    Sense("cutaneous dropsy", "SYMP:0000538", flag="historical"),
]
MODERN = [
    *("lipoma", "Lipomas", "sarcoma", "aortic aneurysm", "aortic aneurysms", "SMALLPOX"),
    *("leukemia", "leukaemia", "leukæmias", "angioma", "nasal polyps", "sarcorna", "oedema of the skin"),
]
OLD = [
    *("lipomata", "LIPOMATA", "aortic aneurism", "Aortic Aneurisms", "small pox", "Small-pox", "leucæmia", "leucemia"),
    *("angiomata", "nasal polypus", "nasal polypi", "dropsy of the skin"),
    *("lipomala", "sarcornata", "aortic aneurisrn", "phthlsis"),
]


@pytest.fixture
def search_with(build):
    release = build(obo("2024-01-01", *(term(*each) for each in LABELS.items())))
    return lambda *own: ConceptSearch(release, Lexicon([*own, *ROWS], ENGLISH))


def flags(search, words, **options):
    document = DocumentText("a", (PassageText(0, f"He had {words}, it seems."),))
    (passage,) = retrieval_linker(search, LinkerOptions(threshold=0, **options)).link(document)
    return [link.flag for link in passage.links]


@pytest.mark.parametrize(("forms", "flag"), [(MODERN, "none"), (OLD, "historical")])
def test_a_suggestion_has_the_flag_of_its_own_spelling(search_with, forms, flag):
    search = search_with()
    assert {form: flags(search, form) for form in forms} == {form: [flag] for form in forms}


@pytest.mark.parametrize(("forms", "flag"), [(MODERN, "none"), (OLD, "historical")])
def test_a_search_result_has_the_flag_of_the_words_searched_for(search_with, forms, flag):
    search = search_with()
    assert {form: search.search(form)[0].flag for form in forms} == dict.fromkeys(forms, flag)


def test_a_longer_span_or_an_adjective_has_the_flag_of_its_noun(search_with):
    words = "periosteal sarcoma; periosteal sarcomata; sarcomatous; leucocythaemic"
    assert flags(search_with(), words) == ["none", "historical", "none", "historical"]


def test_what_only_resembles_a_period_name_is_not_flagged(search_with):
    assert [(match.concept.label, match.flag) for match in search_with().search("angio")] == [("hemangioma", "none")]


def test_a_reason_names_the_form_that_is_printed(search_with):
    reasons = [search_with().search(words)[0].reason for words in ("nasal polyp", "nasal polypi")]
    assert reasons == ["lexicon name: nasal polyp", "period name: nasal polypus"]


def test_a_teams_flag_is_for_its_own_form_and_may_be_on_a_label(search_with):
    search = search_with(
        Sense("haemangiomata", "DOID:255", flag="obsolete", from_lead=True),
        Sense("smallpox", "DOID:8736", flag="obsolete", from_lead=True),
        Sense("nasal polypi", "DOID:2163", from_lead=True),
    )
    expected = {"haemangiomata": "obsolete", "haemangioma": "none", "smallpox": "obsolete", "nasal polypus": "none"}
    assert flags(search, "; ".join(expected)) == list(expected.values())
    assert {words: search.search(words)[0].flag for words in expected} == expected


def test_a_flag_that_experts_gave_one_form_is_not_learned_for_another(search_with):
    learned = (LearnedName("sarcomata", "DOID:1115", "obsolete"), LearnedName("lipoma", "DOID:3315", "none"))
    found = flags(search_with(), "sarcomata; sarcoma; lipomata; lipoma", learned=learned)
    assert found == ["obsolete", "none", "historical", "none"]


def test_a_choice_that_is_borrowed_from_another_spelling_does_not_bring_its_flag(search_with):
    document = DocumentText("a", (PassageText(0, "Two lipomata and a lipoma."),))
    linker = retrieval_linker(search_with(), LinkerOptions(threshold=0))
    old, modern = linker.find_mentions(linker.tokenizer.tokenize(document, 0))
    assert modern.link(old.candidates[0]).flag == "none"
    assert old.link(modern.candidates[0], flag="none").flag == "historical"


def test_a_lexicon_sent_to_a_worker_keeps_every_form():
    lexicon = Lexicon(ROWS, ENGLISH)
    assert Lexicon(tuple(lexicon), ENGLISH).digest == lexicon.digest
    assert lexicon.digest != Lexicon([row for row in ROWS if row.name != "angiomata"], ENGLISH).digest


def test_the_shipped_lexicon_flags_no_modern_word(search):
    modern = "a lipoma, a fibroma, an adenoma and an aortic aneurysm; she had sarcoma and smallpox"
    assert flags(search, modern) == ["none"] * 6
    assert flags(search, "lipomata, an aortic aneurism and small pox") == ["historical"] * 3


def test_the_digest_is_the_one_that_stored_runs_have():
    lexicon = Lexicon([Sense("ague", "DOID:1", "malaria", Relation.BROADER, "historical")], ENGLISH)
    assert lexicon.digest == "1ea41b1f4bb3c75d09948390f65f7657ae5ce7c0821effb17322c60fe789dc94"
