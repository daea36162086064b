import shutil
import subprocess
import sys

import pytest

from ontology.errors import InputError
from ontology.languages import Language, load_language
from ontology.lexicon_file import load_lexicon
from ontology.search import ConceptSearch
from tests.ontologies import obo, term

ENGLISH = load_language("en")


@pytest.mark.parametrize(
    ("printed", "modern"),
    [
        ("Anæmia", "anemia"),
        ("ŒDEMA", "edema"),
        ("diarrhoea", "diarrhea"),
        ("goitres", "goiter"),
        ("tumours", "tumor"),
        ("leucæmia", "leukemia"),
        ("Bright’s Diseases", "Bright disease"),
        ("Graves' disease", "Graves's disease"),
        ("Me\u0301nie\u0300re's disease", "Meniere disease"),
        ("whooping-cough", "whooping  cough"),
        ("sarcomata", "sarcoma"),
        ("neuroses", "neurosis"),
        ("calculi", "calculus"),
        ("G.P.I.", "GPI"),
        ("in\ufb02uen\u00adza", "influenza"),
    ],
)
def test_spellings_of_a_name_meet(printed, modern):
    assert ENGLISH.fold(printed) == ENGLISH.fold(modern)


@pytest.mark.parametrize(("one", "other"), [("AIDS", "aid"), ("piles", "pile"), ("hepatitis A", "hepatitis")])
def test_different_names_stay_apart(one, other):
    assert ENGLISH.fold(one) != ENGLISH.fold(other)


def test_a_run_of_vowels_is_read_from_its_start_only():
    """A rule that is tried again from each letter takes the square of a long word's length."""
    word = "haaooaemia"
    rules = ENGLISH.spellings.rules
    assert [start for start in range(len(word)) for rule, _ in rules if rule.match(word, start)] == [1]
    assert ENGLISH.fold(word) == "hemia"


@pytest.mark.parametrize(
    ("name", "content"),
    [("a cancer of the lip", "cancer lip"), ("bite of a dog", "bite dog"), ("hepatitis a virus", "hepatitis a virus")],
)
def test_an_article_is_left_out_but_the_letter_a_is_not(name, content):
    assert ENGLISH.content_words(name.split()) == content.split()


def test_stop_words_are_folded_and_leave_out_those_that_names_hold():
    assert [word in ENGLISH.stop_words for word in ("the", "alway", "always", "back")] == [True, True, False, False]


@pytest.mark.parametrize("code", ["xx", "", "EN", "en/lexicon", "__pycache__"])
def test_an_unknown_code_is_refused_with_the_known_ones(code):
    with pytest.raises(InputError, match=r"choose from .*en"):
        load_language(code)


def test_search_follows_the_rules_and_names_of_the_folder_that_it_is_given(build, tmp_path):
    folder = shutil.copytree(ENGLISH.folder, tmp_path / "de", ignore=shutil.ignore_patterns("lexicon", "descriptions"))
    (folder / "spellings.tsv").write_text("^roth\trot\n")
    (folder / "lexicon").mkdir()
    (folder / "lexicon" / "skin.tsv").write_text("name\tconcept\nRotlauf\tDOID:1\n")
    release = build(obo("2024-01-01", term("DOID:1", "erysipelas")))
    search = ConceptSearch(release, load_lexicon(Language(folder)))
    assert search.language.code == "de"
    assert [match.reason for match in search.look_up("Rothlauf")] == ["lexicon name: Rotlauf"]
    assert ENGLISH.fold("Rothlauf") == "rothlauf"


def test_importing_and_folding_load_no_model_or_word_list():
    program = (
        "import sys, ontology.changes; from ontology.languages import load_language; load_language('en').fold('Agues');"
        "print(sorted({'pronto', 'scipy', 'spacy', 'torch', 'wordfreq'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
