import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.languages import load_language
from ontology.lexicon import Lexicon, Sense
from ontology.search import ConceptSearch
from tests.ontologies import NEW, obo, term

ENGLISH = load_language("en")


@pytest.fixture
def tiny(build):
    return ConceptSearch(build(NEW), Lexicon.empty(ENGLISH))


def ids(matches):
    return [match.concept.id for match in matches]


@pytest.mark.parametrize(
    ("query", "label", "reason"),
    [
        ("Tuberculosis", "tuberculosis", "exact name"),
        ("goitre", "goiter", "other spelling of goiter"),
        ("broncho-pneumonia", "bronchopneumonia", "other spelling of bronchopneumonia"),
        ("cancer of the stomach", "stomach cancer", "other word order of stomach cancer"),
        ("gastric cancer", "stomach cancer", "other words for stomach cancer"),
        ("phthisis", "pulmonary tuberculosis", "period name: phthisis"),
        ("Bright's", "nephritis", "period name: Bright's disease"),
        ("myxocdema", "myxedema", "read as “myxoedema”: other spelling of myxedema"),
        ("diphth", "diphtheria", "start of diphtheria"),
        ("severe double pleurisy", "pleurisy", "contains pleurisy"),
        ("bleeding gums from lack of fresh fruit", "scurvy", "words of its description"),
        ("doid_2957", "pulmonary tuberculosis", "id: DOID:2957"),
        ("2957", "pulmonary tuberculosis", "id: DOID:2957"),
    ],
)
def test_the_right_concept_comes_first_and_says_why(search, query, label, reason):
    first = search.search(query)[0]
    assert (first.concept.label, first.reason) == (label, reason)


def test_every_label_finds_its_concept_first(search):
    wrong = [c.label for c in search.release.values() if search.look_up(c.label)[0].name.lower() != c.label.lower()]
    assert wrong == []


def test_a_period_name_brings_its_flag_and_note_and_a_slip_its_correction(search):
    [phthisis, *_], [slip, *_] = search.search("phthisis"), search.search("chronic nepritis")
    assert (phthisis.flag, phthisis.relation, "wasting" in phthisis.note) == ("historical", "exact", True)
    assert (slip.concept.label, slip.relation, slip.correction) == ("nephritis", "broader", "chronic nephritis")


def test_context_chooses_among_senses(search):
    assert search.search("angina")[0].concept.label == "coronary artery disease"
    assert search.search("angina", context="angina with swollen tonsils and throat")[0].concept.label == "pharyngitis"
    assert search.search("consumption", context="she died of consumption")[0].kind == "period"
    assert search.search("consumption", context="the consumption of milk")[0].kind == "unlikely"


def test_a_retired_concept_is_found_below_one_in_use(build):
    release = build(obo("2024-01-01", term("X:1", "obsolete ague", "is_obsolete: true"), term("X:2", "ague")))
    search = ConceptSearch(release, Lexicon.empty(ENGLISH))
    assert ids(search.search("ague")) == ["X:2", "X:1"]
    assert ids(search.search("obsolete ague"))[0] == "X:1"


def test_a_disease_comes_before_its_namesake_and_namespaces_narrow(tiny):
    assert ids(tiny.search("pneumonia", limit=2)) == ["DOID:11", "SYMP:0000011"]
    assert ids(tiny.search("pneumonia", namespaces=["SYMP"])) == ["SYMP:0000011"]


@pytest.mark.parametrize("query", ["", "  ", "?!", "qwertyuiop", "xyzzy", "DOID:99999999", "x" * 100_000])
def test_what_resembles_nothing_finds_nothing(search, query):
    assert search.search(query) == []


def test_a_name_brings_no_look_alikes(build):
    names = ["nephritis", "Albright's disease", "nephronophthisis", "tuberculosis"]
    release = build(obo("2024-01-01", *(term(f"X:{n}", name) for n, name in enumerate(names, 1))))
    search = ConceptSearch(release, Lexicon([Sense("Bright's disease", "X:1"), Sense("phthisis", "X:4")], ENGLISH))
    assert (ids(search.search("Bright's")), ids(search.search("phthisis"))) == (["X:1"], ["X:4"])


def test_period_names_reach_another_vocabulary_by_cross_reference_or_label(build, lexicon):
    terms = term("MESH:D1", "Lung TB", "xref: DOID:2957"), term("MESH:D2", "Malaria")
    search = ConceptSearch(build(obo("2024-01-01", *terms)), lexicon)
    assert (ids(search.look_up("phthisis")), ids(search.look_up("ague"))) == (["MESH:D1"], ["MESH:D2"])


def test_a_period_name_follows_a_retired_concept_to_its_replacement(build):
    search = ConceptSearch(build(NEW), Lexicon([Sense("stitch", "DOID:16")], ENGLISH))
    assert ids(search.look_up("stitch")) == ["DOID:18"]


@pytest.mark.parametrize(
    ("query", "from_lexicon"),
    [("heaves", True), ("heavcs", True), ("heav", True), ("puffs", False), ("asthma", False), ("period name", False)],
)
def test_a_match_says_whether_it_rests_on_the_shipped_lexicon(build, query, from_lexicon):
    release = build(obo("2024-01-01", term("X:1", "asthma", 'synonym: "period name" EXACT []')))
    senses = [Sense("heaves", "X:1"), Sense("puffs", "X:1", from_lead=True)]
    assert ConceptSearch(release, Lexicon(senses, ENGLISH)).search(query)[0].from_lexicon is from_lexicon


@settings(max_examples=60)
@given(st.text(max_size=40))
def test_any_text_can_be_searched(search, text):
    scores = [match.score for match in search.search(text, limit=3)]
    assert len(scores) <= 3
    assert all(0 < score <= 1 for score in scores)
