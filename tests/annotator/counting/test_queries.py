import pytest
from django.conf import settings

from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.queries import MOST_ALTERNATIVES, parse_query
from annotator.counting.records import Search, Selection
from annotator.counting.series import count
from annotator.models import Corpus, OntologyRelease, Passage
from ontology.errors import InputError
from ontology.release import build_release
from tests.builders import make_corpus, make_passages, suggest
from tests.ontologies import NEW, obo, term

TB, LUNG_TB, MEASLES = "DOID:399", "DOID:2957", "DOID:8622"


@pytest.fixture
def load(corpus, tmp_path):
    def activate(content):
        (tmp_path / "tiny.obo").write_text(content)
        OntologyRelease.objects.record(build_release(tmp_path / "tiny.obo", settings.DATA_DIR / "releases")).activate()

    return activate


@pytest.mark.parametrize(
    ("typed", "text", "phrases", "beside"),
    [
        ("  scarlet \n fever ", "scarlet fever", ["scarlet fever"], []),
        ("“scarlet fever”", "scarlet fever", ["scarlet fever"], []),
        ('"scarlet fever', "scarlet fever", ["scarlet fever"], []),
        ("scar\xadlet\u200b fever\0", "scarlet fever", ["scarlet fever"], []),
        ("scarlet fever OR scarlatin*", "scarlet fever OR scarlatin*", ["scarlet fever", "scarlatin*"], []),
        ("ague or fever", "ague or fever", ["ague or fever"], []),
        ('"marsh fever" or ague', "marsh fever OR ague", ["marsh fever", "ague"], []),
        ('fever and ague or "marsh fever"', "fever and ague OR marsh fever", ["fever and ague", "marsh fever"], []),
        ('"ague" AND "fen"', '"ague" "fen"', ["ague"], ["fen"]),
        ('"ague" "and"', '"ague" "and"', ["ague"], ["and"]),
        ("ague OR not ague", "ague OR not ague", ["ague", "not ague"], []),
        ("ague OR ague", "ague", ["ague"], []),
        ('"ague OR fever"', '"ague OR fever"', ["ague OR fever"], []),
        ('"OR"', '"OR"', ["OR"], []),
        ("„scarlet fever“ milk supply", '"scarlet fever" "milk supply"', ["scarlet fever"], ["milk supply"]),
        ("« scarlet fever », «milk»", '"scarlet fever" "milk"', ["scarlet fever"], ["milk"]),
        ("‘Bright’s disease’ milk", '"Bright’s disease" "milk"', ["Bright’s disease"], ["milk"]),
        ("miners' and grinders' rot", "miners' and grinders' rot", ["miners' and grinders' rot"], []),
        (
            'ague OR "marsh fever" fen OR bog',
            '"ague" OR "marsh fever" "fen" OR "bog"',
            ["ague", "marsh fever"],
            ["fen OR bog"],
        ),
        ('"DOID:399"', '"DOID:399"', ["DOID:399"], []),
        ('"DOID:399,DOID:4"', '"DOID:399,DOID:4"', ["DOID:399,DOID:4"], []),
        ('"DOID 399"', '"DOID 399"', ["DOID 399"], []),
        ('"category:fevers"', '"category:fevers"', ["category:fevers"], []),
        ("left alone", "left alone", ["left alone"], []),
        ("T.B.", "T.B.", ["T.B."], []),
        ("Aussatz ß чума", "Aussatz ß чума", ["Aussatz ß чума"], []),
    ],
)
def test_words_are_read_as_people_type_them(corpus, typed, text, phrases, beside):
    query = parse_query(typed, corpus)
    assert (query.kind, query.text, list(query.phrases)) == ("words", text, phrases)
    assert [other.text for other in query.beside] == beside
    assert query.narrowed_by == ()
    assert parse_query(query.text, corpus) == query


@pytest.mark.parametrize(
    "typed", [TB, "doid_399", "DOID 399", "DOID: 399", "(DOID:0399)", "http://purl.obolibrary.org/obo/DOID_399"]
)
def test_a_disease_is_known_by_any_form_of_its_id(corpus, typed):
    query, alone = parse_query(typed, corpus), parse_query(f"{typed} Alone", corpus)
    assert (query.text, query.title, query.concept) == (TB, "tuberculosis", TB)
    assert {TB, LUNG_TB} <= query.concepts
    assert (alone.text, alone.is_alone) == (f"{TB} alone", True)
    assert TB in alone.concepts and LUNG_TB not in alone.concepts


@pytest.mark.parametrize(
    ("typed", "text", "has_lungs", "phrases", "beside"),
    [
        ("doid_399 milk", f'{TB} "milk"', True, (), ["milk"]),
        ("DOID: 399 milk", f'{TB} "milk"', True, (), ["milk"]),
        (f"{TB} alone milk", f'{TB} alone "milk"', False, (), ["milk"]),
        (f'{TB} "alone"', f'{TB} "alone"', True, (), ["alone"]),
        (f"{TB} and milk", f'{TB} "milk"', True, (), ["milk"]),
        (f"{TB} alone or {MEASLES}", f"{TB} alone OR {MEASLES}", False, (), []),
        (f"{TB} {MEASLES}", f"{TB} {MEASLES}", True, (), [MEASLES]),
        (f"{TB} alone OR king's evil", f"{TB} alone OR king's evil", False, ("king's evil",), []),
    ],
)
def test_a_disease_goes_with_words_and_other_diseases(corpus, typed, text, has_lungs, phrases, beside):
    query = parse_query(typed, corpus)
    assert (query.text, LUNG_TB in query.concepts, query.phrases) == (text, has_lungs, phrases)
    assert [other.text for other in query.beside] == beside
    assert parse_query(query.text, corpus) == query


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "Type a word"),
        ('"" ?', "Type a word"),
        ("OR ague", "each side"),
        ("ague OR", "each side"),
        ("ague OR OR fever", "each side"),
        (f"{TB} NOT lupus", "a category can"),
        ('"ague" and not fen', "a category can"),
        (f"{TB}, {MEASLES}", "put OR between"),
        (f"{TB},{MEASLES}", "put OR between"),
        ("*itis", r"\*"),
        ("tuber*osis", r"\*"),
        ("a*", r"\*"),
        ("ague " * 300, "up to 1,000 characters"),
        (" OR ".join(f"word{n}" for n in range(MOST_ALTERNATIVES + 1)), "make a category"),
        ('"ague" ' * 7, "up to 6 things"),
    ],
)
def test_what_cannot_be_searched_for_says_why(corpus, typed, message):
    with pytest.raises(InputError, match=message):
        parse_query(typed, corpus)


def test_words_need_no_ontology(db):
    assert parse_query("ague", make_corpus()).phrases == ("ague",)


def test_a_concept_that_the_release_has_lost_is_found_where_links_to_it_are_stored(corpus, load):
    suggest(make_passages(corpus, "Of measles.")[0], {"measles": MEASLES})
    load(NEW)
    assert len(Finder(Selection(corpus)).passages(parse_query(MEASLES, corpus))) == 1


@pytest.mark.parametrize("typed", ["DOID:99999999", "milk DOID:99999999 alone", "milk OR DOID:99999999"])
def test_an_id_that_is_nowhere_is_refused(corpus, typed):
    with pytest.raises(InputError, match=r"no concept DOID:99999999.*quotes"):
        count(Search(Selection(corpus), (parse_query(typed, corpus),)))


def test_a_lost_concept_that_only_hidden_links_have_is_refused_as_though_there_were_none(corpus, expert, load):
    Corpus.objects.update(unassisted_share=0.5)
    suggest(make_passages(corpus, "Of measles.")[0], {"measles": MEASLES})
    Passage.objects.update(draw=0.1)
    load(NEW)
    corpus.refresh_from_db()
    with pytest.raises(InputError, match="no concept"):
        Finder(Selection(corpus, corpus.memberships.get(user=expert))).passages(parse_query(MEASLES, corpus))


def test_quotes_make_words_of_an_own_vocabularys_ids(corpus, load):
    load(obo("1", term("7", "fevers"), term("ague", "marsh fever", "is_a: 7")))
    assert parse_query("7", corpus).concepts == {"7", "ague"}
    assert parse_query('ague "fen"', corpus).concepts == {"ague"}
    for typed in ('"7"', '"ague"', '"7 alone"', '"ague" OR "7"'):
        query = parse_query(typed, corpus)
        assert (query.kind, query.text) == ("words", typed)


def test_a_symptom_and_the_disease_of_its_name_find_each_other(corpus, load):
    others = (
        term("SYMP:1", "chest symptom"),
        term("SYMP:2", "asthma", "is_a: SYMP:1"),
        term("SYMP:3", "cough", "is_a: SYMP:1"),
    )
    load("\n\n".join([NEW, *others]))
    assert (
        Diseases(corpus).stored_ids(["DOID:11"])
        == Diseases(corpus).stored_ids(["SYMP:0000011"])
        == {"DOID:11", "SYMP:0000011"}
    )
    assert Diseases(corpus).stored_ids(["DOID:10"]) == {
        *(f"DOID:{n}" for n in (10, 11, 13, 14, 18)),
        "SYMP:0000011",
        "SYMP:2",
    }


@pytest.mark.parametrize("kept", ["", term("DOID:13", "obsolete wheezing illness", "is_obsolete: true")])
def test_a_merged_concept_is_the_one_that_it_was_merged_into(corpus, load, kept):
    load(f"{NEW}\n\n{kept}")
    assert parse_query("DOID:13", corpus) == parse_query("DOID:14", corpus)
    assert parse_query("DOID:13", corpus).concepts == {"DOID:13", "DOID:14"}


def test_a_retired_concept_is_itself_until_curators_replace_it(corpus, load):
    load(NEW)
    assert parse_query("DOID:16", corpus).concepts == {"DOID:16"}
    corpus.settlements = {
        old: {"concept": "DOID:18", "label": "pleurisy", "release": ""} for old in ("DOID:16", "DOID:17")
    }
    for typed in ("DOID:16", "DOID:17", "DOID:18"):
        query = parse_query(typed, corpus)
        assert (query.text, query.concepts) == ("DOID:18", {"DOID:16", "DOID:17", "DOID:18"})


def test_a_replaced_concept_leaves_its_old_branch(corpus, load):
    load(NEW)
    corpus.settlements = {"DOID:11": {"concept": "DOID:15", "label": "Down syndrome", "release": ""}}
    assert "DOID:11" not in Diseases(corpus).stored_ids(["DOID:10"])
    assert "DOID:11" in Diseases(corpus).stored_ids(["DOID:15"])
