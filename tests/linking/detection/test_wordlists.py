import shutil

import pytest

from linking.detection.wordlists import WordLists
from ontology.languages import Language, load_language


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(load_language("en").folder, tmp_path / "en", ignore=shutil.ignore_patterns("lexicon"))


def test_wordings_of_one_name_have_one_meaning(dictionary):
    lists = dictionary.lists
    phrases = ["renal tumours", "neoplasm of the kidney", "neoplasm of the liver"]
    first, second, third = (lists.meaning(lists.language.fold(phrase).split()) for phrase in phrases)
    assert first == second != third


def test_the_lists_come_from_the_language_that_is_passed_in(folder, dictionary):
    with (folder / "detection" / "sites.tsv").open("a") as file:
        file.write("gizzard\n")
    assert WordLists(Language(folder)).is_site("gizzard")
    assert not dictionary.lists.is_site("gizzard")


@pytest.mark.parametrize(("name", "line"), [("modifiers.tsv", "colour\tblue"), ("frames.tsv", "colour\tblue _")])
def test_a_kind_that_is_no_evidence_is_refused_on_loading(folder, name, line):
    with (folder / "detection" / name).open("a") as file:
        file.write(f"{line}\n")
    with pytest.raises(ValueError, match="colour"):
        WordLists(Language(folder))
